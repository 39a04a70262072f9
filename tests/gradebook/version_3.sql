BEGIN TRANSACTION;
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    role TEXT NOT NULL,
    identity INTEGER UNIQUE REFERENCES identities,  -- for a student
    name TEXT UNIQUE COLLATE NOCASE,  -- for staff
    link TEXT UNIQUE,  -- the hash of its token, or null if it is revoked
    is_spent INTEGER NOT NULL DEFAULT 0,
    password TEXT
);
INSERT INTO "accounts" VALUES(1,'instructor',NULL,'root',NULL,0,NULL);
INSERT INTO "accounts" VALUES(2,'student',1,NULL,'161379d66abffec87f24dab758a1f262c35508cc1d45fd0ee5028ab3ef8ed80c',0,NULL);
INSERT INTO "accounts" VALUES(3,'student',2,NULL,'755736cadf6ca4da775a3646bc6c79f615abcf1a8defaae3ad2f7032f2801859',0,NULL);
INSERT INTO "accounts" VALUES(4,'student',3,NULL,'0340d2fe5886ff9df4cc86ec91c66b50d815cd34c76074c1833979b4cc209147',0,NULL);
INSERT INTO "accounts" VALUES(5,'assistant',NULL,'Tess','5569655372d3466197152866611cc92bb673bf7f4912db3ff6aca0be84838f51',1,'cd8464e7f6d73bd615cbc4fb058feb55:c74a78fb10146cd2a32d175563e71a1158273c549c858db5670799eed13849e97ce06890e550ba2464839336bf516a42ebc9db7f10194723ee421137df8daa54');
CREATE TABLE adjustments (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    assignment TEXT NOT NULL,
    identity INTEGER NOT NULL REFERENCES identities,
    adjustment TEXT NOT NULL  -- Adjustment
);
INSERT INTO "adjustments" VALUES(1,6,'hw',4,'{"submission":1,"question":"essay","points":4.0,"out_of":5.0,"comment":"Good.","sheet":"","sheet_revision":"","items":[],"start":4.0,"is_start_typed":true,"reasons":[],"kind":"mark"}');
INSERT INTO "adjustments" VALUES(2,7,'hw',4,'{"submission":1,"question":"plot","points":2.0,"out_of":2.0,"comment":"Good.","sheet":"","sheet_revision":"","items":[],"start":2.0,"is_start_typed":true,"reasons":[],"kind":"mark"}');
CREATE TABLE assignments (
    name TEXT PRIMARY KEY,
    policy TEXT,  -- Policy
    version INTEGER REFERENCES versions,
    lateness_revision INTEGER REFERENCES grades,  -- the last to change anybody's days late
    caught_up_with TEXT,  -- the people, and the lateness in earlier assignments, that its grades reflect
    shared_files TEXT  -- for an otter zip: whether students have each file
);
INSERT INTO "assignments" VALUES('hw','{"due":"2020-01-01T12:00:00","timezone":"Europe/Berlin","late":{"grace_minutes":null,"percent_per_day":10.0,"max_percent":50.0,"canvas_deducts":null,"moodle_deducts":null},"extensions":{},"attempt":"latest","matches":{"dee":[]},"slip_days":0,"earlier":[]}',1,1,'(5, 0)',NULL);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    sender INTEGER NOT NULL REFERENCES identities,
    submission INTEGER NOT NULL REFERENCES submissions,
    received TEXT NOT NULL,
    source TEXT NOT NULL  -- SubmissionSource
);
INSERT INTO "attempts" VALUES(1,3,4,1,'2027-01-02T18:54:03.515178+00:00','{"lms":"web","ids":["ana"],"name":"Lima, Ana","time":"2027-01-02T18:54:03.513525Z","late":null,"address":"","serial":0,"due":null}');
INSERT INTO "attempts" VALUES(2,5,5,2,'2027-01-02T18:54:03.925330+00:00','{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0,"due":null}');
INSERT INTO "attempts" VALUES(3,10,5,3,'2027-01-02T18:54:04.412100+00:00','{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0,"due":null}');
CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
INSERT INTO "contents" VALUES('a5c49ae7709d6eda75e5b7e4deb815c7a02a62b4e3056f62ff166c8b9d6346c3',X'7B2263656C6C73223A205B7B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D31222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C20226F757470757473223A205B5D2C2022736F75726365223A205B222320546F20696E7374616C6C20776861742074686973206E6F7465626F6F6B206E656564733A2070697020696E7374616C6C206970796B65726E656C206F747465722D6772616465725C6E222C2022696D706F7274206F747465725C6E222C2022677261646572203D206F747465722E4E6F7465626F6F6B2829225D7D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D32222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B22577269746520612066756E6374696F6E207468617420646F75626C6573202478242E225D7D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D33222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C20226F757470757473223A205B5D2C2022736F75726365223A202264656620646F75626C652878293A5C6E2020202072657475726E2032202A2078227D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D34222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C20226F757470757473223A205B5D2C2022736F75726365223A205B226772616465722E636865636B285C22646F75626C655C2229225D7D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D35222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B22476976652074686520616E7377657220746F2065766572797468696E672E225D7D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D36222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C20226F757470757473223A205B5D2C2022736F75726365223A2022616E73776572203D203432227D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D37222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B223C212D2D20424547494E205155455354494F4E202D2D3E5C6E222C20225C6E222C202257687920646F657320646F75626C696E67206B6565702061206C696E652073747261696768743F225D7D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D38222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C2022736F75726365223A20224974206973206C696E6561722E227D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D39222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B223C212D2D20454E44205155455354494F4E202D2D3E5C6E222C20225C6E222C20223C212D2D20424547494E205155455354494F4E202D2D3E5C6E222C20225C6E222C2022506C6F742074686520646F75626C696E672066756E6374696F6E2E225D7D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D3130222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C20226F757470757473223A205B5D2C2022736F75726365223A2022696D706F7274206D6174706C6F746C69622E7079706C6F7420617320706C745C6E706C742E706C6F74285B302C20315D2C205B302C20325D295C6E706C742E73686F772829227D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D3131222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B223C212D2D20454E44205155455354494F4E202D2D3E5C6E222C20225C6E225D7D5D2C20226D65746164617461223A207B226B65726E656C73706563223A207B22646973706C61795F6E616D65223A2022507974686F6E2033222C20226C616E6775616765223A2022707974686F6E222C20226E616D65223A2022707974686F6E33227D2C20226F74746572223A207B2261737369676E6D656E745F6E616D65223A20226877227D7D2C20226E62666F726D6174223A20342C20226E62666F726D61745F6D696E6F72223A20357D');
INSERT INTO "contents" VALUES('4a7729f821f77d36b9ce03b369527f3a068f0b66b78df85a3d5f1f4db7cfe243',X'7B2263656C6C73223A205B7B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D31222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C20226F757470757473223A205B5D2C2022736F75726365223A205B222320546F20696E7374616C6C20776861742074686973206E6F7465626F6F6B206E656564733A2070697020696E7374616C6C206970796B65726E656C206F747465722D6772616465725C6E222C2022696D706F7274206F747465725C6E222C2022677261646572203D206F747465722E4E6F7465626F6F6B2829225D7D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D32222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B22577269746520612066756E6374696F6E207468617420646F75626C6573202478242E225D7D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D33222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C20226F757470757473223A205B5D2C2022736F75726365223A202264656620646F75626C652878293A5C6E2020202072657475726E2032202A2078227D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D34222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C20226F757470757473223A205B5D2C2022736F75726365223A205B226772616465722E636865636B285C22646F75626C655C2229225D7D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D35222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B22476976652074686520616E7377657220746F2065766572797468696E672E225D7D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D36222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C20226F757470757473223A205B5D2C2022736F75726365223A2022616E73776572203D2037227D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D37222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B223C212D2D20424547494E205155455354494F4E202D2D3E5C6E222C20225C6E222C202257687920646F657320646F75626C696E67206B6565702061206C696E652073747261696768743F225D7D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D38222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C2022736F75726365223A20224974206973206C696E6561722E227D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D39222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B223C212D2D20454E44205155455354494F4E202D2D3E5C6E222C20225C6E222C20223C212D2D20424547494E205155455354494F4E202D2D3E5C6E222C20225C6E222C2022506C6F742074686520646F75626C696E672066756E6374696F6E2E225D7D2C207B2263656C6C5F74797065223A2022636F6465222C2022657865637574696F6E5F636F756E74223A206E756C6C2C20226964223A202263656C6C2D3130222C20226D65746164617461223A207B2274616773223A205B226F747465725F616E737765725F63656C6C225D7D2C20226F757470757473223A205B5D2C2022736F75726365223A2022696D706F7274206D6174706C6F746C69622E7079706C6F7420617320706C745C6E706C742E706C6F74285B302C20315D2C205B302C20325D295C6E706C742E73686F772829227D2C207B2263656C6C5F74797065223A20226D61726B646F776E222C20226964223A202263656C6C2D3131222C20226D65746164617461223A207B2264656C657461626C65223A2066616C73652C20226564697461626C65223A2066616C73657D2C2022736F75726365223A205B223C212D2D20454E44205155455354494F4E202D2D3E5C6E222C20225C6E225D7D5D2C20226D65746164617461223A207B226B65726E656C73706563223A207B22646973706C61795F6E616D65223A2022507974686F6E2033222C20226C616E6775616765223A2022707974686F6E222C20226E616D65223A2022707974686F6E33227D2C20226F74746572223A207B2261737369676E6D656E745F6E616D65223A20226877227D7D2C20226E62666F726D6174223A20342C20226E62666F726D61745F6D696E6F72223A20357D');
CREATE TABLE current_grades (
    assignment TEXT NOT NULL,
    identity INTEGER NOT NULL REFERENCES identities,
    grade INTEGER NOT NULL REFERENCES grades,
    published INTEGER REFERENCES grades,
    days_late INTEGER NOT NULL,  -- that cost points or slip days
    PRIMARY KEY (assignment, identity)
);
INSERT INTO "current_grades" VALUES('hw',4,6,6,2559);
INSERT INTO "current_grades" VALUES('hw',5,8,4,0);
CREATE TABLE drops (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    identity INTEGER NOT NULL REFERENCES identities,
    is_dropped INTEGER NOT NULL
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    actor TEXT NOT NULL,
    assignment TEXT NOT NULL,  -- empty for one that is about the whole course
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    reason TEXT NOT NULL,
    undoes INTEGER REFERENCES events,
    is_undone INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "events" VALUES(1,'2027-01-02T18:54:01.100094+00:00','','hw','settings','Read the settings','',NULL,0);
INSERT INTO "events" VALUES(2,'2027-01-02T18:54:03.369648+00:00','root','','roster','Added the roster r.csv','',NULL,0);
INSERT INTO "events" VALUES(3,'2027-01-02T18:54:03.514885+00:00','ana','hw','upload','ana uploaded','',NULL,0);
INSERT INTO "events" VALUES(4,'2027-01-02T18:54:03.651144+00:00','root','','team','Added Tess as assistant','',NULL,0);
INSERT INTO "events" VALUES(5,'2027-01-02T18:54:03.925120+00:00','root','hw','batch','Took in bo.ipynb, a batch of 1','',NULL,0);
INSERT INTO "events" VALUES(6,'2027-01-02T18:54:04.165046+00:00','root','hw','adjustment','Marked essay of ana','',NULL,0);
INSERT INTO "events" VALUES(7,'2027-01-02T18:54:04.210606+00:00','root','hw','adjustment','Marked plot of ana','',NULL,0);
INSERT INTO "events" VALUES(8,'2027-01-02T18:54:04.239490+00:00','root','hw','publication','Published','',NULL,0);
INSERT INTO "events" VALUES(9,'2027-01-02T18:54:04.347367+00:00','ana','hw','request','ana asked about essay','',NULL,0);
INSERT INTO "events" VALUES(10,'2027-01-02T18:54:04.411899+00:00','root','hw','batch','Took in bo.ipynb, a batch of 1','',NULL,0);
CREATE TABLE files (
    submission INTEGER NOT NULL REFERENCES submissions,
    path TEXT NOT NULL,
    digest TEXT NOT NULL REFERENCES contents,
    PRIMARY KEY (submission, path)
);
INSERT INTO "files" VALUES(1,'hw.ipynb','a5c49ae7709d6eda75e5b7e4deb815c7a02a62b4e3056f62ff166c8b9d6346c3');
INSERT INTO "files" VALUES(2,'bo.ipynb','4a7729f821f77d36b9ce03b369527f3a068f0b66b78df85a3d5f1f4db7cfe243');
INSERT INTO "files" VALUES(3,'bo.ipynb','a5c49ae7709d6eda75e5b7e4deb815c7a02a62b4e3056f62ff166c8b9d6346c3');
CREATE TABLE grades (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    assignment TEXT NOT NULL,
    identity INTEGER NOT NULL REFERENCES identities,
    previous INTEGER REFERENCES grades,
    grade TEXT  -- GradeRecord, or null where the event took the grade away
);
INSERT INTO "grades" VALUES(1,3,'hw',4,NULL,'{"student":"ana","people":[1],"senders":[4],"attempt":{"id":1,"event":3,"sender":4,"submission":1,"received":"2027-01-02T18:54:03.515178Z","source":{"lms":"web","ids":["ana"],"name":"Lima, Ana","time":"2027-01-02T18:54:03.513525Z","late":null,"address":"","serial":0,"due":null}},"attempts":1,"result_id":null,"version_id":null,"is_queued":true,"lateness":{"days":2559,"percent":50.0,"unknown":false,"slip_days":0},"submitted":"2027-01-02 19:54","known_until":"2027-01-02T19:54:03.513525+01:00","marks":{},"overrides":{},"set_total":null,"stale":[],"warnings":[],"is_reviewed":false,"is_excused":false}');
INSERT INTO "grades" VALUES(2,3,'hw',4,1,'{"student":"ana","people":[1],"senders":[4],"attempt":{"id":1,"event":3,"sender":4,"submission":1,"received":"2027-01-02T18:54:03.515178Z","source":{"lms":"web","ids":["ana"],"name":"Lima, Ana","time":"2027-01-02T18:54:03.513525Z","late":null,"address":"","serial":0,"due":null}},"attempts":1,"result_id":1,"version_id":1,"is_queued":false,"lateness":{"days":2559,"percent":50.0,"unknown":false,"slip_days":0},"submitted":"2027-01-02 19:54","known_until":"2027-01-02T19:54:03.513525+01:00","marks":{},"overrides":{},"set_total":null,"stale":[],"warnings":[],"is_reviewed":false,"is_excused":false}');
INSERT INTO "grades" VALUES(3,5,'hw',5,NULL,'{"student":"bo","people":[2],"senders":[5],"attempt":{"id":2,"event":5,"sender":5,"submission":2,"received":"2027-01-02T18:54:03.925330Z","source":{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0,"due":null}},"attempts":1,"result_id":null,"version_id":1,"is_queued":true,"lateness":{"days":0,"percent":0.0,"unknown":false,"slip_days":0},"submitted":"","known_until":"2027-01-02T19:54:03.925330+01:00","marks":{},"overrides":{},"set_total":null,"stale":[],"warnings":[],"is_reviewed":false,"is_excused":false}');
INSERT INTO "grades" VALUES(4,5,'hw',5,3,'{"student":"bo","people":[2],"senders":[5],"attempt":{"id":2,"event":5,"sender":5,"submission":2,"received":"2027-01-02T18:54:03.925330Z","source":{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0,"due":null}},"attempts":1,"result_id":2,"version_id":1,"is_queued":false,"lateness":{"days":0,"percent":0.0,"unknown":false,"slip_days":0},"submitted":"","known_until":"2027-01-02T19:54:03.925330+01:00","marks":{},"overrides":{},"set_total":null,"stale":[],"warnings":[],"is_reviewed":false,"is_excused":false}');
INSERT INTO "grades" VALUES(5,6,'hw',4,2,'{"student":"ana","people":[1],"senders":[4],"attempt":{"id":1,"event":3,"sender":4,"submission":1,"received":"2027-01-02T18:54:03.515178Z","source":{"lms":"web","ids":["ana"],"name":"Lima, Ana","time":"2027-01-02T18:54:03.513525Z","late":null,"address":"","serial":0,"due":null}},"attempts":1,"result_id":1,"version_id":1,"is_queued":false,"lateness":{"days":2559,"percent":50.0,"unknown":false,"slip_days":0},"submitted":"2027-01-02 19:54","known_until":"2027-01-02T19:54:03.513525+01:00","marks":{"essay":{"submission":1,"question":"essay","points":4.0,"out_of":5.0,"comment":"Good.","sheet":"","sheet_revision":"","items":[],"start":4.0,"is_start_typed":true,"reasons":[],"kind":"mark"}},"overrides":{},"set_total":null,"stale":[],"warnings":[],"is_reviewed":false,"is_excused":false}');
INSERT INTO "grades" VALUES(6,7,'hw',4,5,'{"student":"ana","people":[1],"senders":[4],"attempt":{"id":1,"event":3,"sender":4,"submission":1,"received":"2027-01-02T18:54:03.515178Z","source":{"lms":"web","ids":["ana"],"name":"Lima, Ana","time":"2027-01-02T18:54:03.513525Z","late":null,"address":"","serial":0,"due":null}},"attempts":1,"result_id":1,"version_id":1,"is_queued":false,"lateness":{"days":2559,"percent":50.0,"unknown":false,"slip_days":0},"submitted":"2027-01-02 19:54","known_until":"2027-01-02T19:54:03.513525+01:00","marks":{"plot":{"submission":1,"question":"plot","points":2.0,"out_of":2.0,"comment":"Good.","sheet":"","sheet_revision":"","items":[],"start":2.0,"is_start_typed":true,"reasons":[],"kind":"mark"},"essay":{"submission":1,"question":"essay","points":4.0,"out_of":5.0,"comment":"Good.","sheet":"","sheet_revision":"","items":[],"start":4.0,"is_start_typed":true,"reasons":[],"kind":"mark"}},"overrides":{},"set_total":null,"stale":[],"warnings":[],"is_reviewed":false,"is_excused":false}');
INSERT INTO "grades" VALUES(7,10,'hw',5,4,'{"student":"bo","people":[2],"senders":[5],"attempt":{"id":3,"event":10,"sender":5,"submission":3,"received":"2027-01-02T18:54:04.412100Z","source":{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0,"due":null}},"attempts":2,"result_id":null,"version_id":1,"is_queued":true,"lateness":{"days":0,"percent":0.0,"unknown":false,"slip_days":0},"submitted":"","known_until":"2027-01-02T19:54:04.412100+01:00","marks":{},"overrides":{},"set_total":null,"stale":[],"warnings":["after publication"],"is_reviewed":false,"is_excused":false}');
INSERT INTO "grades" VALUES(8,10,'hw',5,7,'{"student":"bo","people":[2],"senders":[5],"attempt":{"id":3,"event":10,"sender":5,"submission":3,"received":"2027-01-02T18:54:04.412100Z","source":{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0,"due":null}},"attempts":2,"result_id":3,"version_id":1,"is_queued":false,"lateness":{"days":0,"percent":0.0,"unknown":false,"slip_days":0},"submitted":"","known_until":"2027-01-02T19:54:04.412100+01:00","marks":{},"overrides":{},"set_total":null,"stale":[],"warnings":["after publication"],"is_reviewed":false,"is_excused":false}');
CREATE TABLE identities (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    assignment TEXT NOT NULL,
    sender TEXT,  -- its label, unless it is a row of a roster
    account INTEGER REFERENCES identities,
    identity TEXT NOT NULL,  -- Identity
    UNIQUE (assignment, sender)
);
INSERT INTO "identities" VALUES(1,2,'',NULL,NULL,'{"label":"ana","name":"Lima, Ana","ids":["ana"],"lms":"canvas","lms_ids":["4821"],"assignment":"","is_roster_row":true,"team":"","anonymous_name":"","account":null,"was_own_row":false}');
INSERT INTO "identities" VALUES(2,2,'',NULL,NULL,'{"label":"bo","name":"Li, Bo","ids":["bo"],"lms":"canvas","lms_ids":["4822"],"assignment":"","is_roster_row":true,"team":"","anonymous_name":"","account":null,"was_own_row":false}');
INSERT INTO "identities" VALUES(3,2,'',NULL,NULL,'{"label":"cy","name":"Ng, Cy","ids":["cy"],"lms":"canvas","lms_ids":["4823"],"assignment":"","is_roster_row":true,"team":"","anonymous_name":"","account":null,"was_own_row":false}');
INSERT INTO "identities" VALUES(4,3,'hw','ana',1,'{"label":"ana","name":"Lima, Ana","ids":["ana"],"lms":"web","lms_ids":[],"assignment":"hw","is_roster_row":false,"team":"","anonymous_name":"","account":1,"was_own_row":false}');
INSERT INTO "identities" VALUES(5,5,'hw','bo',NULL,'{"label":"bo","name":"bo","ids":["bo"],"lms":"","lms_ids":[],"assignment":"hw","is_roster_row":false,"team":"","anonymous_name":"","account":null,"was_own_row":false}');
CREATE TABLE owners (
    identity INTEGER NOT NULL REFERENCES identities,
    person INTEGER NOT NULL REFERENCES people,
    is_pinned INTEGER NOT NULL,
    is_by_name INTEGER NOT NULL,
    PRIMARY KEY (identity, person)
);
INSERT INTO "owners" VALUES(1,1,0,0);
INSERT INTO "owners" VALUES(4,1,1,0);
INSERT INTO "owners" VALUES(2,2,0,0);
INSERT INTO "owners" VALUES(5,2,0,0);
INSERT INTO "owners" VALUES(3,3,0,0);
CREATE TABLE people (
    id INTEGER PRIMARY KEY REFERENCES identities,
    event INTEGER NOT NULL REFERENCES events,
    student TEXT NOT NULL UNIQUE,
    enrolment TEXT NOT NULL,
    is_dropped INTEGER NOT NULL,
    candidates TEXT NOT NULL  -- a list of people
);
INSERT INTO "people" VALUES(1,5,'ana','enrolled',0,'[]');
INSERT INTO "people" VALUES(2,5,'bo','enrolled',0,'[]');
INSERT INTO "people" VALUES(3,5,'cy','enrolled',0,'[]');
CREATE TABLE pins (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    identity INTEGER NOT NULL REFERENCES identities,
    owners TEXT NOT NULL  -- a list of identities
);
CREATE TABLE queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    submission INTEGER NOT NULL UNIQUE REFERENCES submissions,
    event INTEGER NOT NULL REFERENCES events,
    seconds REAL,
    is_forced INTEGER NOT NULL
);
CREATE TABLE repeated_rows (
    event INTEGER NOT NULL REFERENCES events,  -- a roster, which had this row of an earlier one
    identity INTEGER NOT NULL REFERENCES identities
);
CREATE TABLE report_folders (
    assignment TEXT NOT NULL,
    folder TEXT NOT NULL,  -- empty for every folder
    sender INTEGER NOT NULL REFERENCES identities,
    PRIMARY KEY (assignment, folder, sender)
);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    identity INTEGER NOT NULL REFERENCES identities,
    question TEXT NOT NULL,
    message TEXT NOT NULL,
    answer_event INTEGER REFERENCES events,
    answer TEXT
);
INSERT INTO "requests" VALUES(1,9,1,'essay','Please look again.',NULL,NULL);
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions,
    version INTEGER NOT NULL REFERENCES versions,
    cache_key TEXT NOT NULL,
    graded TEXT NOT NULL,
    status TEXT NOT NULL,
    result TEXT NOT NULL  -- Result
);
INSERT INTO "results" VALUES(1,1,1,'f69c0bf3726d3805e1ce15b917e0355ddab33de569af178cac5780f5413f52a6','2027-01-02T18:54:03.670035+00:00','graded','{"status":"graded","reason":"","verdicts":[{"test":{"id":"test_hw.py::test_small","question":"double","title":"Doubles 3.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_large","question":"double","title":"Doubles a large number.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_answer","question":"answer","title":"Knows the answer.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""}],"problems":[],"notes":[],"figures":[]}');
INSERT INTO "results" VALUES(2,2,1,'f69c0bf3726d3805e1ce15b917e0355ddab33de569af178cac5780f5413f52a6','2027-01-02T18:54:04.038625+00:00','graded','{"status":"graded","reason":"","verdicts":[{"test":{"id":"test_hw.py::test_small","question":"double","title":"Doubles 3.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_large","question":"double","title":"Doubles a large number.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_answer","question":"answer","title":"Knows the answer.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":{"message":"Got 7, expected 42.","call":"answer","inputs":[],"got":"7","expected":"42","printed":"","problem":null,"hint":"","compared":"","mistake":"","credit":0.0},"remark":""}],"problems":[],"notes":[],"figures":[]}');
INSERT INTO "results" VALUES(3,3,1,'87077a3362134da64bdc2c94fd546abcbbc0026d8d08c921eb32338e661b5566','2027-01-02T18:54:04.581499+00:00','graded','{"status":"graded","reason":"","verdicts":[{"test":{"id":"test_hw.py::test_small","question":"double","title":"Doubles 3.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_large","question":"double","title":"Doubles a large number.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_answer","question":"answer","title":"Knows the answer.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},"failure":null,"remark":""}],"problems":[],"notes":[],"figures":[]}');
CREATE TABLE rubric_edits (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    item INTEGER NOT NULL REFERENCES rubric_items,
    points REAL NOT NULL,
    text TEXT NOT NULL,
    is_removed INTEGER NOT NULL
);
CREATE TABLE rubric_items (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    question TEXT NOT NULL,
    master_points REAL,  -- these two if it came from the solution, as that last had it
    master_text TEXT
);
CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    expires TEXT NOT NULL
);
INSERT INTO "sessions" VALUES('ad6279fcd05c21fc2aa7aa7486e62285033376c171d599aaf305dc6febbd57ff',1,'2027-02-01T18:54:03.322412+00:00');
INSERT INTO "sessions" VALUES('bf134992bdba222612d2183aa6dc511ca867e3a1af4138eb4181a1e2185c77c2',2,'2027-02-01T18:54:03.478032+00:00');
INSERT INTO "sessions" VALUES('1735936f81e7ef97be4ee039eefc1729251573b9963d7b1fa83d149a7352d832',5,'2027-02-01T18:54:03.688817+00:00');
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    sender TEXT NOT NULL,
    digest TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    flaw TEXT,  -- Result, if it could not even be unpacked
    variant INTEGER NOT NULL DEFAULT 0,
    result INTEGER REFERENCES results,
    UNIQUE (assignment, sender, digest)
);
INSERT INTO "submissions" VALUES(1,'hw','ana','53c8c83926394a55bbfbe6c5cd682fcb0b5d7a36703e64bf878f30b25825007a','a5c49ae7709d6eda75e5b7e4deb815c7a02a62b4e3056f62ff166c8b9d6346c3',NULL,0,1);
INSERT INTO "submissions" VALUES(2,'hw','bo','fb9804ce71d1410ab83d4b4e6998a911d5c9d6e99543c5589bc6a35c745da2f2','4a7729f821f77d36b9ce03b369527f3a068f0b66b78df85a3d5f1f4db7cfe243',NULL,0,2);
INSERT INTO "submissions" VALUES(3,'hw','bo','5ecad1cdebab43bb30796d2db7dcc13e3984553787c93a9f91fd3d909f8b5b5e','a5c49ae7709d6eda75e5b7e4deb815c7a02a62b4e3056f62ff166c8b9d6346c3',NULL,3,3);
CREATE TABLE uploads (
    attempt INTEGER PRIMARY KEY REFERENCES attempts,
    filename TEXT NOT NULL,
    checks TEXT  -- Result
);
INSERT INTO "uploads" VALUES(1,'hw.ipynb','{"status":"graded","reason":"","verdicts":[{"test":{"id":"double.py::1","question":"double","title":"Check 1 of `double`","points":0.0,"all_or_nothing":false,"hidden":false,"is_extra":false},"failure":null,"remark":""}],"problems":[],"notes":[],"figures":[]}');
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    assignment_hash TEXT NOT NULL,
    environment TEXT NOT NULL,
    scheme TEXT NOT NULL  -- PointScheme
);
INSERT INTO "versions" VALUES(1,'hw','3e226ed56e30ff665026554230a5d679629af210920256d8b2a5f532e912308b','47a7699baa980020508488f512bb02e42af9a27c15d6fb46ea37f065c9934ae0','{"tests":[{"id":"test_hw.py::test_small","question":"double","title":"Doubles 3.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},{"id":"test_hw.py::test_large","question":"double","title":"Doubles a large number.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false},{"id":"test_hw.py::test_answer","question":"answer","title":"Knows the answer.","points":1.0,"all_or_nothing":false,"hidden":true,"is_extra":false}],"manual":[{"id":"essay","question":"essay","title":"essay","points":5.0,"all_or_nothing":false,"hidden":true,"is_extra":false},{"id":"plot","question":"plot","title":"plot","points":2.0,"all_or_nothing":false,"hidden":true,"is_extra":false}],"scale":null,"threshold":null,"files_read":["reference/hw/hw.py","tests/hidden/hw/test_hw.py"],"inside":[]}');
CREATE INDEX events_by_assignment ON events (assignment, kind);
CREATE INDEX identities_by_account ON identities (account);
CREATE INDEX owners_by_person ON owners (person);
CREATE INDEX attempts_by_sender ON attempts (sender);
CREATE INDEX uploads_unchecked ON uploads (attempt) WHERE checks IS NULL;
CREATE INDEX results_by_submission ON results (submission);
CREATE INDEX adjustments_by_identity ON adjustments (identity, assignment);
CREATE INDEX grades_by_event ON grades (assignment, event);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('queue',6);
COMMIT;
PRAGMA user_version = 3;
