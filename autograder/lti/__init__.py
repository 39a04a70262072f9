"""LTI 1.3 Advantage: `serve` as a tool inside an LMS, which the standard calls a platform.

    registration   an administrator makes the platform and this server known to each other
    launches       the platform sends a browser here, with a signed word on who it is
    members        a launch, or the course's list of members, becomes people and accounts
    scores         which published grades the platform should have, and why not the rest
    delivery       compares those with the platform's column, and sends them through `services`
    sync           one thread decides when to read the members and when to deliver

A platform serves a whole university, so its signature is not enough: an instructor here must also
connect the course. `tool` puts the parts together. It, `keys`, `http`, `registration`, `launches`,
`services`, `delivery` and `sync` need the `lti` extra.
"""
