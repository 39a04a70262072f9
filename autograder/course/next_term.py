"""What of a course's grading.yml carries over to its next term."""

import re

import yaml

_ABOUT_STUDENTS = "extensions", "matches"


def for_new_term(settings: str, seed: int) -> str:
    """Return the text with this seed, and no setting that names students. Comments stay."""
    edits = set()
    for key, value in _entries(yaml.compose(settings)):
        if key.value == "seed":
            edits.add((key.end_mark.index, _end(value), str(seed)))
        for _, own in _entries(value) if key.value == "assignments" else ():
            named = ((k, v) for k, v in _entries(own) if k.value in _ABOUT_STUDENTS)
            edits |= {(k.end_mark.index, _end_with_comment(settings, k, v), "{}") for k, v in named}
    for start, end, new in sorted(edits, reverse=True):
        settings = f"{settings[:start]}: {new}{settings[end:]}"
    return settings


def _entries(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


def _end_with_comment(text: str, key: yaml.Node, value: yaml.Node) -> int:
    """The value of an alias is elsewhere, and a comment may be about a student."""
    is_alias = value.start_mark.index < key.start_mark.index
    pattern = re.compile(r"( *: *\*[\w-]+)?( +#.*)?" if is_alias else r"( +#.*)?")
    found = pattern.match(text, key.end_mark.index if is_alias else _end(value))
    assert found
    return found.end()


def _end(node: yaml.Node) -> int:
    """A block's own end is where the next key begins, so go by its last value."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style and node.value:
        last = node.value[-1]
        return _end(last[1] if isinstance(node, yaml.MappingNode) else last)
    return int(node.end_mark.index)
