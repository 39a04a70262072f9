BEGIN TRANSACTION;
CREATE TABLE attempts (
        id INTEGER PRIMARY KEY,
        assignment TEXT NOT NULL,
        student TEXT NOT NULL,
        digest TEXT NOT NULL,
        first_seen TEXT NOT NULL,
        last_seen TEXT,  -- these three are set by each run of `grade` that finishes
        fingerprint TEXT REFERENCES rubrics,
        edition TEXT,
        UNIQUE (assignment, student, digest)
    );
INSERT INTO "attempts" VALUES(1,'hw','ann','3a0e6c126d22ed9166c4388cf8441230f4361e37e997363b7c373e17cab1b995','2027-01-02T10:24:45.193160+00:00','2027-01-02T10:24:45.222356+00:00','a17f37391791b39ea08df1e3dcbdd171da80362763905d090b2cb19d764b5f15','a17f37391791b39ea08df1e3dcbdd171da80362763905d090b2cb19d764b5f15');
INSERT INTO "attempts" VALUES(2,'hw','bo','9355043f31eb43db2a1a451f20b0a2746e4677f1dcdbd3422efa225f8ad98222','2027-01-02T10:24:45.198996+00:00','2027-01-02T10:24:45.222356+00:00','a17f37391791b39ea08df1e3dcbdd171da80362763905d090b2cb19d764b5f15','a17f37391791b39ea08df1e3dcbdd171da80362763905d090b2cb19d764b5f15');
CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
INSERT INTO "contents" VALUES('ebaf07cc39fe05ae1426b55c48d72c22e5db9a621d19d2b7d19e0ebb96ba37f2',X'7B2263656C6C73223A205B7B2263656C6C5F74797065223A2022636F6465222C20226D65746164617461223A207B7D2C20226F757470757473223A205B5D2C2022657865637574696F6E5F636F756E74223A206E756C6C2C2022736F75726365223A202264656620646F75626C652878293A5C6E2020202072657475726E2032202A2078227D2C207B2263656C6C5F74797065223A2022636F6465222C20226D65746164617461223A207B7D2C20226F757470757473223A205B5D2C2022657865637574696F6E5F636F756E74223A206E756C6C2C2022736F75726365223A2022616E73776572203D203432227D5D2C20226D65746164617461223A207B7D2C20226E62666F726D6174223A20342C20226E62666F726D61745F6D696E6F72223A20347D');
INSERT INTO "contents" VALUES('1d1b285c7d7fe7aad735346ac8b9e7637807d2ae203f4a721dbbceca2148c7fe',X'7B2263656C6C73223A205B7B2263656C6C5F74797065223A2022636F6465222C20226D65746164617461223A207B7D2C20226F757470757473223A205B5D2C2022657865637574696F6E5F636F756E74223A206E756C6C2C2022736F75726365223A202264656620646F75626C652878293A5C6E2020202072657475726E2032202A2078227D2C207B2263656C6C5F74797065223A2022636F6465222C20226D65746164617461223A207B7D2C20226F757470757473223A205B5D2C2022657865637574696F6E5F636F756E74223A206E756C6C2C2022736F75726365223A2022616E73776572203D203431227D5D2C20226D65746164617461223A207B7D2C20226E62666F726D6174223A20342C20226E62666F726D61745F6D696E6F72223A20347D');
CREATE TABLE files (
        attempt INTEGER NOT NULL REFERENCES attempts,
        path TEXT NOT NULL,
        digest TEXT NOT NULL REFERENCES contents,
        PRIMARY KEY (attempt, path)
    );
INSERT INTO "files" VALUES(1,'ann.ipynb','ebaf07cc39fe05ae1426b55c48d72c22e5db9a621d19d2b7d19e0ebb96ba37f2');
INSERT INTO "files" VALUES(2,'bo.ipynb','1d1b285c7d7fe7aad735346ac8b9e7637807d2ae203f4a721dbbceca2148c7fe');
CREATE TABLE marks (
        id INTEGER PRIMARY KEY,
        attempt INTEGER NOT NULL REFERENCES attempts,
        question TEXT NOT NULL,
        points REAL NOT NULL,
        comment TEXT NOT NULL,
        marker TEXT NOT NULL,
        marked TEXT NOT NULL
    );
INSERT INTO "marks" VALUES(1,1,'essay',2.0,'Thin','tutor','2027-01-02T10:24:45.591925+00:00');
INSERT INTO "marks" VALUES(2,1,'essay',3.5,'Better on a second reading','tutor','2027-01-02T10:24:45.921411+00:00');
CREATE TABLE origins (
        attempt INTEGER NOT NULL REFERENCES attempts,
        time TEXT NOT NULL,
        origin TEXT NOT NULL,
        PRIMARY KEY (attempt, time)
    );
INSERT INTO "origins" VALUES(1,'','{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0}');
INSERT INTO "origins" VALUES(2,'','{"lms":"","ids":[],"name":"","time":null,"late":null,"address":"","serial":0}');
CREATE TABLE results (
        id INTEGER PRIMARY KEY,
        attempt INTEGER NOT NULL REFERENCES attempts,
        fingerprint TEXT NOT NULL REFERENCES rubrics,
        graded TEXT NOT NULL,
        status TEXT NOT NULL,
        result TEXT NOT NULL
    );
INSERT INTO "results" VALUES(1,1,'a17f37391791b39ea08df1e3dcbdd171da80362763905d090b2cb19d764b5f15','2027-01-02T10:24:45.193160+00:00','graded','{"status":"graded","reason":"","verdicts":[{"test":{"id":"test_hw.py::test_small","question":"double","title":"Doubles 3.","points":1.0,"all_or_nothing":false,"hidden":true},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_large","question":"double","title":"Doubles a large number.","points":1.0,"all_or_nothing":false,"hidden":true},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_answer","question":"answer","title":"Knows the answer.","points":1.0,"all_or_nothing":false,"hidden":true},"failure":null,"remark":""}],"problems":[],"notes":[]}');
INSERT INTO "results" VALUES(2,2,'a17f37391791b39ea08df1e3dcbdd171da80362763905d090b2cb19d764b5f15','2027-01-02T10:24:45.198996+00:00','graded','{"status":"graded","reason":"","verdicts":[{"test":{"id":"test_hw.py::test_small","question":"double","title":"Doubles 3.","points":1.0,"all_or_nothing":false,"hidden":true},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_large","question":"double","title":"Doubles a large number.","points":1.0,"all_or_nothing":false,"hidden":true},"failure":null,"remark":""},{"test":{"id":"test_hw.py::test_answer","question":"answer","title":"Knows the answer.","points":1.0,"all_or_nothing":false,"hidden":true},"failure":{"message":"Got 41, expected 42.","call":"answer","inputs":[],"got":"41","expected":"42","printed":"","problem":null,"hint":"","compared":""},"remark":""}],"problems":[],"notes":[]}');
CREATE TABLE rubrics (fingerprint TEXT PRIMARY KEY, rubric TEXT NOT NULL);
INSERT INTO "rubrics" VALUES('a17f37391791b39ea08df1e3dcbdd171da80362763905d090b2cb19d764b5f15','{"tests":[{"id":"test_hw.py::test_small","question":"double","title":"Doubles 3.","points":1.0,"all_or_nothing":false,"hidden":true},{"id":"test_hw.py::test_large","question":"double","title":"Doubles a large number.","points":1.0,"all_or_nothing":false,"hidden":true},{"id":"test_hw.py::test_answer","question":"answer","title":"Knows the answer.","points":1.0,"all_or_nothing":false,"hidden":true}],"manual":[{"id":"essay","question":"essay","title":"essay","points":5.0,"all_or_nothing":false,"hidden":true}],"scale":null,"threshold":null}');
CREATE INDEX results_by_attempt ON results (attempt, fingerprint);
COMMIT;
PRAGMA user_version = 1;
