-- A store of format 3, holding simulated students.
PRAGMA application_id = 1464555347;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE actions (
    course   TEXT    NOT NULL,
    student  TEXT    NOT NULL,
    sequence INTEGER NOT NULL, -- from 1, for each student
    day      TEXT    NOT NULL,
    week     INTEGER NOT NULL, -- of the flag that was acted on
    band     TEXT    NOT NULL,
    author   TEXT    NOT NULL,
    step     TEXT    NOT NULL,
    until    TEXT,
    note     TEXT    NOT NULL,
    PRIMARY KEY (course, student, sequence)
) STRICT;
INSERT INTO "actions" VALUES('NOW','s9',1,'2025-03-17',2,'high','token crm','contacted',NULL,'Rang them');
INSERT INTO "actions" VALUES('NOW','s9',2,'2025-03-17',2,'high','token crm','snoozed','2025-03-24','');
CREATE TABLE assessments (
    course     TEXT NOT NULL,
    assessment TEXT NOT NULL,
    due        TEXT,
    weight     REAL,
    PRIMARY KEY (course, assessment)
) STRICT, WITHOUT ROWID;
INSERT INTO "assessments" VALUES('NOW','7','2025-03-09',50.0);
CREATE TABLE audit (
    microsecond INTEGER NOT NULL,
    nonce       INTEGER NOT NULL, -- random, so that replicas need no shared counter
    who         TEXT    NOT NULL,
    deed        TEXT    NOT NULL,
    course      TEXT,
    student     TEXT,
    detail      TEXT    NOT NULL,
    PRIMARY KEY (microsecond, nonce)
) STRICT;
INSERT INTO "audit" VALUES(1798908671403295,-661201102698345341,'command line','erased',NULL,NULL,'one person');
INSERT INTO "audit" VALUES(1798908671675645,-4466879276173313689,'weekwise','published','NOW',NULL,'week 2, model 0.1.0-331939ff: logistic, from 64 students of OLD; held-out AUC 0.999');
INSERT INTO "audit" VALUES(1798908671698666,-8583288723024213530,'command line','changed_token',NULL,NULL,'made the admin token crm');
INSERT INTO "audit" VALUES(1798908671708278,3996291908113894957,'command line','changed_token',NULL,NULL,'made the ingest token vle');
INSERT INTO "audit" VALUES(1798908671729724,-2799481859688550105,'command line','changed_token',NULL,NULL,'made a link for tutor@example.org');
INSERT INTO "audit" VALUES(1798908671743079,-1502970603355358080,'command line','changed_token',NULL,NULL,'made a link for administrator');
INSERT INTO "audit" VALUES(1798908677741155,-6211645166392939375,'token crm','acted','NOW','s9','contacted, on the high flag of week 2, model 0.1.0-331939ff');
INSERT INTO "audit" VALUES(1798908677743554,2113221285358936444,'token crm','acted','NOW','s9','snoozed, on the high flag of week 2, model 0.1.0-331939ff');
INSERT INTO "audit" VALUES(1798908677745148,2076801357496939595,'token crm','paused','PAUSED',NULL,'');
INSERT INTO "audit" VALUES(1798908677782565,-3459504065136614507,'command line','mailed','NOW',NULL,'the mail to tutor@example.org, without names: week 2, model 0.1.0-331939ff');
CREATE TABLE courses (
    course       TEXT PRIMARY KEY,
    module       TEXT    NOT NULL,
    first_day    TEXT    NOT NULL,
    last_day     TEXT    NOT NULL,
    title        TEXT,
    aliases      TEXT    NOT NULL, -- a JSON list
    instructors  TEXT    NOT NULL, -- a JSON list
    pass_mark    REAL    NOT NULL,
    is_simulated INTEGER NOT NULL
) STRICT;
INSERT INTO "courses" VALUES('NOW','M','2025-03-03','2025-03-23','Simulated','["42"]','[]',50.0,0);
INSERT INTO "courses" VALUES('OLD','M','2024-03-04','2024-03-24','Simulated','["41"]','[]',50.0,0);
INSERT INTO "courses" VALUES('PAUSED','M','2025-03-03','2025-03-23','Simulated','["43"]','[]',50.0,0);
CREATE TABLE credentials (
    hash    BLOB PRIMARY KEY,
    kind    INTEGER NOT NULL, -- 0 for a link, 1 for a session
    holder  TEXT    NOT NULL, -- an address, or empty for an administrator's link and its sessions
    expires INTEGER NOT NULL
) STRICT;
INSERT INTO "credentials" VALUES(X'27AE2373B1F155703FC88E9FB38294954E70A72C5C2D63F484FB6F9CDEE4CA9E',0,'tutor@example.org',1799513471);
INSERT INTO "credentials" VALUES(X'87AC99D686698E74FAC0BD711600DCB18F69447183798201B6E3B84195108A5C',0,'',1799513471);
CREATE TABLE days (
    day     INTEGER NOT NULL, -- days from 1970-01-01, in the store's zone
    course  TEXT    NOT NULL,
    student TEXT    NOT NULL,
    format  INTEGER NOT NULL,
    counts  BLOB    NOT NULL,
    entries BLOB    NOT NULL,
    PRIMARY KEY (day, course, student, format)
) STRICT, WITHOUT ROWID;
INSERT INTO "days" VALUES(19786,'OLD','s0',0,X'0A',X'E6996D36D618A2730A');
INSERT INTO "days" VALUES(19786,'OLD','s14',0,X'C302',X'AD959EB9436CA894C302');
INSERT INTO "days" VALUES(19786,'OLD','s28',0,X'D301',X'47B6EC83A94DB192D301');
INSERT INTO "days" VALUES(19786,'OLD','s35',0,X'9301',X'BED25ABBFA89AB569301');
INSERT INTO "days" VALUES(19786,'OLD','s42',0,X'0A',X'B4E30B6A0796D9ED0A');
INSERT INTO "days" VALUES(19786,'OLD','s49',0,X'33',X'00F3246729FD168333');
INSERT INTO "days" VALUES(19786,'OLD','s56',0,X'CA01',X'295D5E55E71811CDCA01');
INSERT INTO "days" VALUES(19786,'OLD','s63',0,X'0A',X'F82EDC68416998AB0A');
INSERT INTO "days" VALUES(19786,'OLD','s7',0,X'8301',X'0C70BCD198C11E9A8301');
INSERT INTO "days" VALUES(19787,'OLD','s1',0,X'8B02',X'8B0FB5F9152C1AF88B02');
INSERT INTO "days" VALUES(19787,'OLD','s15',0,X'0A',X'C1B02055DB7B00D20A');
INSERT INTO "days" VALUES(19787,'OLD','s22',0,X'9A02',X'954CF9E9AAA6BB819A02');
INSERT INTO "days" VALUES(19787,'OLD','s29',0,X'9302',X'F09C9E579305EF6C9302');
INSERT INTO "days" VALUES(19787,'OLD','s43',0,X'23',X'4F7638C8FEEA4D1823');
INSERT INTO "days" VALUES(19787,'OLD','s50',0,X'32',X'B6185C072363F1F932');
INSERT INTO "days" VALUES(19787,'OLD','s8',0,X'FA01',X'B6DDECB817FAD4E7FA01');
INSERT INTO "days" VALUES(19788,'OLD','s16',0,X'EB01',X'F50FC7AF02A09C1DEB01');
INSERT INTO "days" VALUES(19788,'OLD','s2',0,X'9202',X'0A703FE5D5DA6F7F9202');
INSERT INTO "days" VALUES(19788,'OLD','s23',0,X'AA02',X'8B308F847BACA118AA02');
INSERT INTO "days" VALUES(19788,'OLD','s30',0,X'0B',X'DF3BA77FEC3B73330B');
INSERT INTO "days" VALUES(19788,'OLD','s37',0,X'6A',X'8B3ABA80049B61B26A');
INSERT INTO "days" VALUES(19788,'OLD','s44',0,X'63',X'ABFC8B7DE370CF9F63');
INSERT INTO "days" VALUES(19788,'OLD','s58',0,X'9202',X'0A908723D3999A289202');
INSERT INTO "days" VALUES(19788,'OLD','s9',0,X'0A',X'AE28AE4586512DC60A');
INSERT INTO "days" VALUES(19789,'OLD','s10',0,X'AB01',X'1D71324A1479D784AB01');
INSERT INTO "days" VALUES(19789,'OLD','s17',0,X'43',X'15A8ACF780F0D99C43');
INSERT INTO "days" VALUES(19789,'OLD','s31',0,X'8A01',X'1003E7CF95F54E928A01');
INSERT INTO "days" VALUES(19789,'OLD','s38',0,X'A201',X'905FDF5E6EEB0E6BA201');
INSERT INTO "days" VALUES(19789,'OLD','s52',0,X'EA01',X'EFC55B15991E7FE8EA01');
INSERT INTO "days" VALUES(19789,'OLD','s59',0,X'9B02',X'B7FCBDDF82DE92069B02');
INSERT INTO "days" VALUES(19790,'OLD','s11',0,X'72',X'16F9E56E9011E66972');
INSERT INTO "days" VALUES(19790,'OLD','s18',0,X'0A',X'1156BB236091713A0A');
INSERT INTO "days" VALUES(19790,'OLD','s25',0,X'8302',X'CA64C2D74FCB0A768302');
INSERT INTO "days" VALUES(19790,'OLD','s32',0,X'42',X'7D438FC99DDFC1D242');
INSERT INTO "days" VALUES(19790,'OLD','s4',0,X'FA01',X'C0C760DA871318FBFA01');
INSERT INTO "days" VALUES(19790,'OLD','s46',0,X'AB02',X'2D257CA85DCCD3AEAB02');
INSERT INTO "days" VALUES(19790,'OLD','s53',0,X'B202',X'AF412B45661024EBB202');
INSERT INTO "days" VALUES(19790,'OLD','s60',0,X'0B',X'E56631F7AA1A87D10B');
INSERT INTO "days" VALUES(19791,'OLD','s19',0,X'D301',X'506FA062698688C8D301');
INSERT INTO "days" VALUES(19791,'OLD','s26',0,X'DA01',X'567F0617B8339E78DA01');
INSERT INTO "days" VALUES(19791,'OLD','s40',0,X'22',X'D38C997B46682F4F22');
INSERT INTO "days" VALUES(19791,'OLD','s47',0,X'8B01',X'CF7885EFA4B977BB8B01');
INSERT INTO "days" VALUES(19791,'OLD','s5',0,X'BA01',X'1DD288664FB5FDD6BA01');
INSERT INTO "days" VALUES(19791,'OLD','s61',0,X'6A',X'AAF0020429D7E3B36A');
INSERT INTO "days" VALUES(19792,'OLD','s13',0,X'9B02',X'7F122A58270E38409B02');
INSERT INTO "days" VALUES(19792,'OLD','s20',0,X'2B',X'85BBFF4A022812492B');
INSERT INTO "days" VALUES(19792,'OLD','s34',0,X'22',X'ECA0D4E67C7C43E322');
INSERT INTO "days" VALUES(19792,'OLD','s41',0,X'EB01',X'18E841DF49A6100AEB01');
INSERT INTO "days" VALUES(19792,'OLD','s55',0,X'6B',X'06592E828932EF966B');
INSERT INTO "days" VALUES(19792,'OLD','s6',0,X'0A',X'6319E0EA3ADB2AFD0A');
INSERT INTO "days" VALUES(19792,'OLD','s62',0,X'C201',X'06B70C45C116013EC201');
INSERT INTO "days" VALUES(19793,'OLD','s0',0,X'0B',X'F51BA6D2FDE0F9CC0B');
INSERT INTO "days" VALUES(19793,'OLD','s14',0,X'9B02',X'F63963218FAC52849B02');
INSERT INTO "days" VALUES(19793,'OLD','s28',0,X'9A02',X'1681C4457C9BD77C9A02');
INSERT INTO "days" VALUES(19793,'OLD','s35',0,X'53',X'D38539293DFB56AC53');
INSERT INTO "days" VALUES(19793,'OLD','s49',0,X'5B',X'15B253E98DA665755B');
INSERT INTO "days" VALUES(19793,'OLD','s56',0,X'8201',X'37037973BF517D2D8201');
INSERT INTO "days" VALUES(19793,'OLD','s7',0,X'23',X'667A6F8EDA574E1C23');
INSERT INTO "days" VALUES(19794,'OLD','s1',0,X'8301',X'B225EC62C1EF6A768301');
INSERT INTO "days" VALUES(19794,'OLD','s22',0,X'1A',X'CFAB988B553C4E671A');
INSERT INTO "days" VALUES(19794,'OLD','s29',0,X'EB01',X'E4BEB5E2BCAC9E88EB01');
INSERT INTO "days" VALUES(19794,'OLD','s36',0,X'0B',X'3742DFC8B06110A20B');
INSERT INTO "days" VALUES(19794,'OLD','s43',0,X'22',X'DDCA5AB418DC554322');
INSERT INTO "days" VALUES(19794,'OLD','s50',0,X'3B',X'CA8E6139BA29961F3B');
INSERT INTO "days" VALUES(19794,'OLD','s8',0,X'B302',X'266BB5838E3A7D06B302');
INSERT INTO "days" VALUES(19795,'OLD','s16',0,X'D201',X'006F6CBC40A3C592D201');
INSERT INTO "days" VALUES(19795,'OLD','s2',0,X'DA01',X'E6AD2DC45540713BDA01');
INSERT INTO "days" VALUES(19795,'OLD','s23',0,X'E201',X'A1C5309B64366181E201');
INSERT INTO "days" VALUES(19795,'OLD','s37',0,X'9A01',X'BE0EBA856EC3FD8A9A01');
INSERT INTO "days" VALUES(19795,'OLD','s44',0,X'6A',X'EEB3BA16CAFE43D86A');
INSERT INTO "days" VALUES(19795,'OLD','s51',0,X'0B',X'682D34782153A0820B');
INSERT INTO "days" VALUES(19795,'OLD','s58',0,X'DA01',X'97491F9D63492D03DA01');
INSERT INTO "days" VALUES(19796,'OLD','s10',0,X'EA01',X'D3F381754C7FC491EA01');
INSERT INTO "days" VALUES(19796,'OLD','s17',0,X'9B02',X'35FDB2C463514D6A9B02');
INSERT INTO "days" VALUES(19796,'OLD','s31',0,X'B202',X'9070DB6DDA8AA58FB202');
INSERT INTO "days" VALUES(19796,'OLD','s38',0,X'8302',X'A7DD1538EA0080538302');
INSERT INTO "days" VALUES(19796,'OLD','s52',0,X'5B',X'F2903C2279CC25B85B');
INSERT INTO "days" VALUES(19796,'OLD','s59',0,X'23',X'E91ADFC1302F24E523');
INSERT INTO "days" VALUES(19797,'OLD','s11',0,X'53',X'A8D05F71B95EEACA53');
INSERT INTO "days" VALUES(19797,'OLD','s25',0,X'B302',X'7AECAC79AD9A5AD3B302');
INSERT INTO "days" VALUES(19797,'OLD','s32',0,X'2B',X'FBFB2BA46F01F03E2B');
INSERT INTO "days" VALUES(19797,'OLD','s4',0,X'8B01',X'3C7DE805A1F9B46A8B01');
INSERT INTO "days" VALUES(19797,'OLD','s46',0,X'A202',X'89E6F80835CDF00CA202');
INSERT INTO "days" VALUES(19797,'OLD','s53',0,X'C202',X'7949F08FABEC9DA6C202');
INSERT INTO "days" VALUES(19798,'OLD','s19',0,X'23',X'B27D447782481E8B23');
INSERT INTO "days" VALUES(19798,'OLD','s26',0,X'A202',X'A8ABD92756409A98A202');
INSERT INTO "days" VALUES(19798,'OLD','s40',0,X'DB01',X'21947AB9377EF696DB01');
INSERT INTO "days" VALUES(19798,'OLD','s47',0,X'E201',X'75CF29741BBF6849E201');
INSERT INTO "days" VALUES(19798,'OLD','s5',0,X'22',X'92C13EBABD0B476622');
INSERT INTO "days" VALUES(19798,'OLD','s61',0,X'BA01',X'DCEE3CAA28B0CC2DBA01');
INSERT INTO "days" VALUES(19799,'OLD','s13',0,X'B201',X'152C04ABA7A996D8B201');
INSERT INTO "days" VALUES(19799,'OLD','s20',0,X'C302',X'988A6E78E1CDC267C302');
INSERT INTO "days" VALUES(19799,'OLD','s27',0,X'0A',X'156B80B8BDDB79770A');
INSERT INTO "days" VALUES(19799,'OLD','s34',0,X'1B',X'1D0531F267C8B4D21B');
INSERT INTO "days" VALUES(19799,'OLD','s41',0,X'9A01',X'5A622578F83701409A01');
INSERT INTO "days" VALUES(19799,'OLD','s55',0,X'DA01',X'112283F839D9997EDA01');
INSERT INTO "days" VALUES(19799,'OLD','s62',0,X'8301',X'B345C96FBF413FD78301');
INSERT INTO "days" VALUES(20150,'NOW','s7',0,X'DA01',X'8A47FD184C6A2103DA01');
INSERT INTO "days" VALUES(20151,'NOW','s1',0,X'113A',X'DC421BC6BA868D99097B26CA955742F5C63A64378E1B5D1FF7E109');
INSERT INTO "days" VALUES(20151,'NOW','s8',0,X'53',X'D54A187E87A9ED0C53');
INSERT INTO "days" VALUES(20152,'NOW','s2',0,X'6A',X'B72C40D1BFADEDAA6A');
INSERT INTO "days" VALUES(20153,'42','103',1,X'100C',X'CC1DBBDBA4A46D520C2DCF62C118D8D981080BDD3AC6F6BFD5F508');
INSERT INTO "days" VALUES(20153,'NOW','s10',0,X'D301',X'B210C1978C14C4AED301');
INSERT INTO "days" VALUES(20153,'NOW','s3',0,X'0B',X'ABDF368D06AEFE350B');
INSERT INTO "days" VALUES(20154,'NOW','s11',0,X'8202',X'2BF1BAE0417DC2C38202');
INSERT INTO "days" VALUES(20154,'NOW','s4',0,X'D301',X'734472CFC0EB27B1D301');
INSERT INTO "days" VALUES(20155,'NOW','s5',0,X'AA01',X'0716801F0F71E871AA01');
INSERT INTO "days" VALUES(20156,'NOW','s6',0,X'0A',X'794F089E6F9CC38A0A');
INSERT INTO "days" VALUES(20157,'NOW','s0',0,X'0B',X'D86D4365CE2CA48D0B');
INSERT INTO "days" VALUES(20157,'NOW','s7',0,X'5A',X'BB436E57F91024155A');
INSERT INTO "days" VALUES(20158,'NOW','s1',0,X'42',X'4B95D73B46767C1142');
INSERT INTO "days" VALUES(20158,'NOW','s8',0,X'3B',X'10A1C46DEC4E09B43B');
INSERT INTO "days" VALUES(20159,'NOW','s2',0,X'AA02',X'A5F0E50E5E406135AA02');
INSERT INTO "days" VALUES(20159,'NOW','s9',0,X'0A',X'3FB06BDC4CED50A80A');
INSERT INTO "days" VALUES(20160,'NOW','s10',0,X'BB02',X'2527A8445F9796F8BB02');
INSERT INTO "days" VALUES(20161,'NOW','s11',0,X'4B',X'2E465F46C705F4254B');
INSERT INTO "days" VALUES(20161,'NOW','s4',0,X'C301',X'26973233B07EF4C3C301');
INSERT INTO "days" VALUES(20162,'NOW','s5',0,X'9202',X'53DFD3EDEC54FC049202');
INSERT INTO "days" VALUES(20163,'NOW','s6',0,X'0B',X'B2CF8094FE1E552F0B');
CREATE TABLE erasures (
    key    TEXT    NOT NULL, -- in Base64
    hash   TEXT    NOT NULL, -- HMAC-SHA-256 of an id, in Base64
    course TEXT    NOT NULL, -- empty for every course
    claim  INTEGER NOT NULL,
    PRIMARY KEY (key, hash, course, claim)
) STRICT, WITHOUT ROWID;
INSERT INTO "erasures" VALUES('kcOchL7IIE+jcoHJfBrvh5h/RMZX8hUEzT5oLg00Lb4=','mWloCzGOCZOIT7RV3fQ+9N+19/K6FCNDAxE9HAWZunU=','',2);
INSERT INTO "erasures" VALUES('kcOchL7IIE+jcoHJfBrvh5h/RMZX8hUEzT5oLg00Lb4=','mWloCzGOCZOIT7RV3fQ+9N+19/K6FCNDAxE9HAWZunU=','NOW',2);
INSERT INTO "erasures" VALUES('kcOchL7IIE+jcoHJfBrvh5h/RMZX8hUEzT5oLg00Lb4=','rnZgBztJyMnXP80Cs1vMn+zWnSC2764KIx4gOIzYMYE=','',1);
INSERT INTO "erasures" VALUES('kcOchL7IIE+jcoHJfBrvh5h/RMZX8hUEzT5oLg00Lb4=','rnZgBztJyMnXP80Cs1vMn+zWnSC2764KIx4gOIzYMYE=','NOW',2);
CREATE TABLE facts (
    course      TEXT    NOT NULL,
    student     TEXT    NOT NULL,
    microsecond INTEGER NOT NULL,
    change      TEXT    NOT NULL,
    assessment  TEXT    NOT NULL,
    mark        REAL    NOT NULL,
    PRIMARY KEY (course, student, microsecond, change, assessment, mark)
) STRICT, WITHOUT ROWID;
INSERT INTO "facts" VALUES('42','103',1741255200000000,'handed_in','7',0.0);
INSERT INTO "facts" VALUES('NOW','s11',1741737600000000,'withdrew','',0.0);
CREATE TABLE flags (
    course  TEXT    NOT NULL,
    week    INTEGER NOT NULL,
    student TEXT    NOT NULL,
    risk    REAL    NOT NULL,
    band    TEXT    NOT NULL,
    change  TEXT,
    reasons TEXT    NOT NULL, model TEXT, -- a JSON list
    PRIMARY KEY (course, week, student)
) STRICT, WITHOUT ROWID;
INSERT INTO "flags" VALUES('NOW',2,'s0',0.90074575964481,'high','continuing','["1 active day since 17 Feb; a typical classmate had 2.","No clicks in week 1; a typical classmate had 10.","Not seen for 6 days; most of the class was active this week."]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s1',1.66633006115530502011e-01,'low','recovered','[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s10',0.0767640433677521,'low',NULL,'[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s2',9.00626559166692874924e-02,'low',NULL,'[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s3',9.24323436262213582459e-01,'high','continuing','["1 active day since 17 Feb; a typical classmate had 2.","Not seen for 10 days; most of the class was active this week.","3 clicks in week 1; a typical classmate had 10."]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s4',8.7947071072106364209e-02,'low',NULL,'[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s5',5.48950101748553395686e-02,'low',NULL,'[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s6',1.68696910270646843743e-01,'low','recovered','[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s7',9.95818651988998465585e-02,'low',NULL,'[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s8',1.93609825604443980262e-01,'low',NULL,'[]','0.1.0-331939ff');
INSERT INTO "flags" VALUES('NOW',2,'s9',8.48521710909663773314e-01,'high','continuing','["1 active day since 17 Feb; a typical classmate had 2.","No clicks in week 1; a typical classmate had 10."]','0.1.0-331939ff');
CREATE TABLE jobs (
    course       TEXT PRIMARY KEY,
    slot         INTEGER NOT NULL, -- Unix milliseconds
    is_done      INTEGER NOT NULL DEFAULT 0,
    attempts     INTEGER NOT NULL DEFAULT 0,
    claim        INTEGER NOT NULL DEFAULT 0,
    claimed_slot INTEGER,
    leased_until INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO "jobs" VALUES('NOW',1798908671747,1,1,-448803942123693300,1798908671747,0);
INSERT INTO "jobs" VALUES('PAUSED',1798908671747,1,1,6591702917385579550,1798908671747,0);
CREATE TABLE leases (
    name         TEXT PRIMARY KEY,
    claim        INTEGER NOT NULL,
    leased_until INTEGER NOT NULL
) STRICT;
INSERT INTO "leases" VALUES('retention',0,1798945200);
CREATE TABLE mailed_flags (
    recipient TEXT    NOT NULL,
    course    TEXT    NOT NULL,
    student   TEXT    NOT NULL,
    is_new    INTEGER NOT NULL,
    PRIMARY KEY (recipient, course, student)
) STRICT;
INSERT INTO "mailed_flags" VALUES('tutor@example.org','NOW','s3',1);
INSERT INTO "mailed_flags" VALUES('tutor@example.org','NOW','s0',1);
INSERT INTO "mailed_flags" VALUES('tutor@example.org','NOW','s9',1);
CREATE TABLE mails (
    recipient         TEXT PRIMARY KEY, -- in lower case
    sent              INTEGER, -- when their last mail was made
    is_owed           INTEGER NOT NULL DEFAULT 0,
    slot              INTEGER NOT NULL DEFAULT 0,
    queued            INTEGER NOT NULL DEFAULT 0,
    needs_analysis_of INTEGER NOT NULL DEFAULT 0,
    failures          INTEGER NOT NULL DEFAULT 0,
    not_before        INTEGER NOT NULL DEFAULT 0,
    claim             INTEGER NOT NULL DEFAULT 0,
    leased_until      INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO "mails" VALUES('tutor@example.org',1798908677,0,0,0,0,0,0,0,0);
CREATE TABLE marks (
    course     TEXT    NOT NULL,
    student    TEXT    NOT NULL,
    assessment TEXT    NOT NULL,
    submitted  TEXT,
    mark       REAL,
    marked     TEXT,
    due        TEXT,
    is_excused INTEGER NOT NULL,
    PRIMARY KEY (course, student, assessment)
) STRICT, WITHOUT ROWID;
INSERT INTO "marks" VALUES('NOW','s2','7','2025-03-08',61.5,NULL,NULL,0);
CREATE TABLE memos (
    digest TEXT PRIMARY KEY,
    used   INTEGER NOT NULL,
    json   TEXT    NOT NULL
) STRICT;
INSERT INTO "memos" VALUES('6a00f0c02b1dc89367e4cbc5dd6844c4',1798908671,'{"fitted":{"week_columns":[10],"columns":[0,1,2,3,4,5,6,7,10],"members":[["logistic",{"Other":{"logistic":{"inputs":[{"column":0,"reading":{"number":{"low":0.078125,"half_width":0.45703125}},"mean":0.46153846153846145,"scale":3.1813187898482065},{"column":1,"reading":{"number":{"low":0.078125,"half_width":0.29296875}},"mean":0.7200000000000002,"scale":2.4474103273811743},{"column":2,"reading":{"number":{"low":0.078125,"half_width":0.29296875}},"mean":0.7200000000000002,"scale":2.4474103273811743},{"column":3,"reading":{"number":{"low":0.1953125,"half_width":0.3984375}},"mean":0.3823529411764706,"scale":2.8500474793573947},{"column":4,"reading":{"number":{"low":0.078125,"half_width":0.43359375}},"mean":0.48648648648648646,"scale":3.021631941996801},{"column":5,"reading":{"number":{"low":0.140625,"half_width":0.25}},"mean":0.71875,"scale":2.224153749942131},{"column":6,"reading":{"number":{"low":0.078125,"half_width":0.29296875}},"mean":0.7200000000000002,"scale":2.4474103273811743},{"column":7,"reading":{"number":{"low":0.078125,"half_width":0.29296875}},"mean":0.7200000000000002,"scale":2.4474103273811743},{"column":8,"reading":{"number":{"low":0.1015625,"half_width":0.4453125}},"mean":0.44736842105263136,"scale":3.103764890833024}],"fits":[{"intercept":-0.7809347547416408,"coefficients":[-0.13953726619522636,-0.16288768531563294,-0.16288768531563294,-0.08446118251812579,-0.11453857157450624,-0.14344920082407597,-0.16288768531563294,-0.16288768531563294,-0.14465820748784902]}]}}}]]},"standings":[[["logistic"],0.9989177489177489],[["forest"],1.0],[["c45"],1.0],[["forest","c45"],1.0]],"auc":0.9989177489177489,"trials":[{"auc":0.9989177489177489,"slope":2.0,"students":64}],"outliers_dropped":0,"outline":{"tree":{"nodes":[{"class_weights":[42.0,22.0],"branching":{"column":8,"threshold":27.0,"children":{"start":1,"end":3}}},{"class_weights":[0.0,22.0],"branching":null},{"class_weights":[42.0,0.0],"branching":null}],"columns":[["events (percentile)","Numeric"],["active days (percentile)","Numeric"],["active weeks (percentile)","Numeric"],["forum events (percentile)","Numeric"],["seen lately (percentile)","Numeric"],["active days in 1 week (percentile)","Numeric"],["active days in 2 weeks (percentile)","Numeric"],["active days in 4 weeks (percentile)","Numeric"],["week 1 (percentile)","Numeric"]],"classes":["passed","at risk"]},"held_out_auc":0.9772727272727273}}');
INSERT INTO "memos" VALUES('77093e31dbac9772f5dcfd2e70dfaa46',1798908671,'{"fitted":{"week_columns":[10],"columns":[0,1,2,3,4,5,6,7,10],"members":[["forest",{"Other":{"forest":{"classes":2,"trees":[{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[4,"<=",0.3359375,[-1,-3,-3]]],"values":[0.27586207,0.7241379,0.85714287,0.14285715]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[8,"<=",0.4375,[-1,-3,-3]],[3,"<=",0.44921875,[0,-5,0]]],"values":[0.25,0.75,1.0,0.0,0.7083333,0.29166666]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[3,"<=",0.65234375,[-1,-3,-1]]],"values":[0.41463414,0.58536583,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.4375,[-1,-3,-3]]],"values":[0.17391305,0.82608694,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.39453125,[-1,-3,-3]]],"values":[0.0952381,0.9047619,1.0,0.0]},{"root":1,"forks":[[0,"<=",0.3828125,[-1,-3,-3]],[3,"<=",0.65234375,[0,-5,0]]],"values":[0.05,0.95,1.0,0.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.39453125,[-1,-3,-3]]],"values":[0.2173913,0.7826087,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3828125,[-1,-3,-3]]],"values":[0.2173913,0.7826087,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3828125,[-1,-3,-3]]],"values":[0.22727273,0.77272725,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[4,"<=",0.6796875,[-3,-5,-5]],[4,"<=",0.3359375,[-1,0,0]]],"values":[0.1904762,0.8095238,0.71428573,0.2857143,0.8636364,0.13636364]},{"root":0,"forks":[[3,"<=",0.44921875,[-1,-3,-1]]],"values":[0.53846157,0.46153846,0.68,0.32]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3828125,[-1,-3,-3]]],"values":[0.23809524,0.7619048,1.0,0.0]},{"root":0,"forks":[[4,"<=",0.45703125,[-1,-3,-3]]],"values":[0.42857143,0.5714286,0.9722222,0.027777778]},{"root":1,"forks":[[4,"<=",0.3359375,[-1,-3,-3]],[3,"<=",0.65234375,[0,-5,0]]],"values":[0.23809524,0.7619048,0.6666667,0.33333334,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3828125,[-1,-3,-3]]],"values":[0.20833333,0.7916667,1.0,0.0]},{"root":0,"forks":[[4,"<=",0.45703125,[-1,-3,-3]]],"values":[0.25,0.75,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[0,"<=",0.55859375,[-3,-5,-5]],[7,"<=",0.3515625,[-1,0,0]]],"values":[0.0,1.0,0.6,0.4,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3828125,[-1,-3,-3]]],"values":[0.1904762,0.8095238,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3828125,[-1,-3,-3]]],"values":[0.3043478,0.6956522,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[8,"<=",0.62109375,[-3,-5,-5]],[4,"<=",0.3359375,[-1,0,0]]],"values":[0.09090909,0.90909094,0.85,0.15,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[3,"<=",0.65234375,[-1,-3,-1]]],"values":[0.55,0.45,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3828125,[-1,-3,-3]]],"values":[0.18181819,0.8181818,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[0,"<=",0.59765625,[-3,-5,-5]],[4,"<=",0.3359375,[-1,0,0]]],"values":[0.22727273,0.77272725,0.75,0.25,1.0,0.0]},{"root":1,"forks":[[3,"<=",0.44921875,[-3,-5,-5]],[4,"<=",0.3359375,[-1,0,0]]],"values":[0.25,0.75,0.85,0.15,0.75,0.25]},{"root":0,"forks":[[0,"<=",0.3828125,[-1,-3,-3]]],"values":[0.2173913,0.7826087,1.0,0.0]},{"root":0,"forks":[[3,"<=",0.65234375,[-1,-3,-1]]],"values":[0.4857143,0.51428574,1.0,0.0]},{"root":1,"forks":[[4,"<=",0.6796875,[-3,-5,-5]],[4,"<=",0.3359375,[-1,0,0]]],"values":[0.25,0.75,0.85,0.15,0.7916667,0.20833333]},{"root":0,"forks":[[3,"<=",0.65234375,[-1,-3,-1]]],"values":[0.6315789,0.36842105,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-1]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[3,"<=",0.44921875,[-3,-5,-5]],[4,"<=",0.3359375,[-1,0,0]]],"values":[0.4,0.6,0.95,0.05,0.75,0.25]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3359375,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[8,"<=",0.3359375,[-1,-3,-3]],[3,"<=",0.65234375,[0,-5,0]]],"values":[0.0,1.0,1.0,0.0,1.0,0.0]},{"root":1,"forks":[[4,"<=",0.45703125,[-1,-3,-3]],[3,"<=",0.6640625,[0,-5,0]]],"values":[0.3,0.7,0.7,0.3,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[8,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3203125,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]},{"root":1,"forks":[[4,"<=",0.45703125,[-1,-3,-1]],[3,"<=",0.65234375,[0,-5,0]]],"values":[0.22727273,0.77272725,0.7,0.3,1.0,0.0]},{"root":1,"forks":[[0,"<=",0.46484375,[-1,-3,-3]],[4,"<=",0.5703125,[0,-5,0]]],"values":[0.15,0.85,1.0,0.0,0.9130435,0.08695652]},{"root":1,"forks":[[4,"<=",0.3359375,[-1,-3,-1]],[3,"<=",0.65234375,[0,-5,0]]],"values":[0.3043478,0.6956522,0.8,0.2,1.0,0.0]},{"root":0,"forks":[[0,"<=",0.3359375,[-1,-3,-3]]],"values":[0.0,1.0,1.0,0.0]}]}}}]]},"standings":[[["logistic"],0.9859307359307359],[["forest"],1.0],[["c45"],1.0],[["forest","c45"],1.0]],"auc":1.0,"trials":[{"auc":1.0,"slope":2.0,"students":64}],"outliers_dropped":0,"outline":{"tree":{"nodes":[{"class_weights":[42.0,22.0],"branching":{"column":0,"threshold":27.0,"children":{"start":1,"end":3}}},{"class_weights":[0.0,22.0],"branching":null},{"class_weights":[42.0,0.0],"branching":null}],"columns":[["events (percentile)","Numeric"],["active days (percentile)","Numeric"],["active weeks (percentile)","Numeric"],["forum events (percentile)","Numeric"],["seen lately (percentile)","Numeric"],["active days in 1 week (percentile)","Numeric"],["active days in 2 weeks (percentile)","Numeric"],["active days in 4 weeks (percentile)","Numeric"],["week 1 (percentile)","Numeric"]],"classes":["passed","at risk"]},"held_out_auc":1.0}}');
INSERT INTO "memos" VALUES('07a6decbad6a51dc86ac35ccc4ec7863',1798908671,'{"adoption":[0.0,0.0,0.3333333333333333,0.6666666666666666,0.0,0.0,0.0],"runs":[{"columns":[2],"accuracy":1.0,"baseline_accuracy":1.0},{"columns":[3],"accuracy":1.0,"baseline_accuracy":1.0},{"columns":[3],"accuracy":1.0,"baseline_accuracy":1.0}],"accuracy":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"features":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"baseline_accuracy":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"t_test":{"mean_difference":0.0,"t":null,"p_value":1.0},"front":[{"columns":[2],"accuracy":1.0}],"chosen":{"columns":[2],"accuracy":1.0},"reason":"It is the only point on the front: no subset was smaller or more accurate.","evaluations":180,"held_out":{"selector":{"accuracy":1.0,"auc":1.0},"all_columns":{"accuracy":1.0,"auc":1.0},"majority":{"accuracy":0.65625,"auc":0.5},"folds":2}}');
INSERT INTO "memos" VALUES('8c509f1816a74369efc74e0094463195',1798908671,'{"columns":[{"p_value":1.0,"significant":false,"direction":null,"class":0},{"p_value":1.0,"significant":false,"direction":null,"class":0},{"p_value":0.01324668832791802,"significant":true,"direction":"positive","class":1},{"p_value":0.008247938015496127,"significant":true,"direction":"positive","class":1},{"p_value":1.0,"significant":false,"direction":null,"class":0},{"p_value":1.0,"significant":false,"direction":null,"class":0},{"p_value":1.0,"significant":false,"direction":null,"class":0}],"blocks":[],"untested":null}');
CREATE TABLE outbox (
    owner      TEXT    NOT NULL, -- a course, or a module where the student is empty
    student    TEXT    NOT NULL,
    payload    TEXT,
    queued     INTEGER NOT NULL,
    version    INTEGER NOT NULL, -- so that delivering a message cannot settle the one that replaced it
    is_pending INTEGER NOT NULL,
    PRIMARY KEY (owner, student)
) STRICT;
INSERT INTO "outbox" VALUES('M','','{"blocks":[],"courses":["OLD"],"held_out_accuracy":1.0,"highlights":[{"advice":"Set a small first task, and contact anyone who has not started it.","comparison":"That week, 100% of those who went on to do well were active, against 41% of the others. They averaged 1.0 active days against 0.4, and typically had 25 events against 0.","direction":"positive","first":1,"happenings":["the first week"],"last":1},{"advice":"Give the class a reason to log in, such as a short task, and contact anyone who stays away.","comparison":"That week, 100% of those who went on to do well were active, against 18% of the others. They averaged 1.0 active days against 0.2, and typically had 23 events against 0.","direction":"positive","first":2,"happenings":[],"last":2}],"module":"M","searches":[{"course_majority":0.65625,"name":"M","selection":{"accuracy":{"deviation":0.0,"lower_quartile":1.0,"max":1.0,"mean":1.0,"median":1.0,"min":1.0,"upper_quartile":1.0},"adoption":[0.0,0.0,0.3333333333333333,0.6666666666666666,0.0,0.0,0.0],"baseline_accuracy":{"deviation":0.0,"lower_quartile":1.0,"max":1.0,"mean":1.0,"median":1.0,"min":1.0,"upper_quartile":1.0},"chosen":{"accuracy":1.0,"columns":[2]},"evaluations":180,"features":{"deviation":0.0,"lower_quartile":1.0,"max":1.0,"mean":1.0,"median":1.0,"min":1.0,"upper_quartile":1.0},"front":[{"accuracy":1.0,"columns":[2]}],"held_out":{"all_columns":{"accuracy":1.0,"auc":1.0},"folds":2,"majority":{"accuracy":0.65625,"auc":0.5},"selector":{"accuracy":1.0,"auc":1.0}},"reason":"It is the only point on the front: no subset was smaller or more accurate.","runs":[{"accuracy":1.0,"baseline_accuracy":1.0,"columns":[2]},{"accuracy":1.0,"baseline_accuracy":1.0,"columns":[3]},{"accuracy":1.0,"baseline_accuracy":1.0,"columns":[3]}],"t_test":{"mean_difference":0.0,"p_value":1.0,"t":null}},"students":64,"weeks":[-1,0,1,2,3,4,5]}],"simulated":false,"students":64,"summary":"Among the 64 students who stayed to the end of 1 finished course, activity in week 1 and week 2 told more about the outcome than chance would, allowing for all the other weeks. This is an association, and does not show a cause.","weeks":[{"adoption":0.0,"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"p_value":1.0,"significant":false,"week":-1,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"adoption":0.0,"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"p_value":1.0,"significant":false,"week":0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"adoption":0.3333333333333333,"others":{"active_share":0.4090909090909091,"mean_active_days":0.4090909090909091,"median_events":0.0},"p_value":0.01324668832791802,"significant":true,"week":1,"well_performed":{"active_share":1.0,"mean_active_days":1.0,"median_events":24.5}},{"adoption":0.6666666666666666,"others":{"active_share":0.18181818181818182,"mean_active_days":0.18181818181818182,"median_events":0.0},"p_value":0.008247938015496127,"significant":true,"week":2,"well_performed":{"active_share":1.0,"mean_active_days":1.0,"median_events":22.5}},{"adoption":0.0,"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"p_value":1.0,"significant":false,"week":3,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"adoption":0.0,"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"p_value":1.0,"significant":false,"week":4,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"adoption":0.0,"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"p_value":1.0,"significant":false,"week":5,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}}],"well_performed":42}',1798908674,-361149801514504457,1);
INSERT INTO "outbox" VALUES('NOW','s3','{"band":"high","change":"continuing","course":"NOW","held":false,"module":"M","previous_band":"high","reasons":["1 active day since 17 Feb; a typical classmate had 2.","Not seen for 10 days; most of the class was active this week.","3 clicks in week 1; a typical classmate had 10."],"risk":0.9243234362622136,"simulated":false,"source":"module","student":"s3","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s0','{"band":"high","change":"continuing","course":"NOW","held":false,"module":"M","previous_band":"high","reasons":["1 active day since 17 Feb; a typical classmate had 2.","No clicks in week 1; a typical classmate had 10.","Not seen for 6 days; most of the class was active this week."],"risk":0.90074575964481,"simulated":false,"source":"module","student":"s0","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s9','{"band":"high","change":"continuing","course":"NOW","held":false,"module":"M","previous_band":"high","reasons":["1 active day since 17 Feb; a typical classmate had 2.","No clicks in week 1; a typical classmate had 10."],"risk":0.8485217109096638,"simulated":false,"source":"module","student":"s9","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s8','{"band":"low","change":null,"course":"NOW","held":false,"module":"M","previous_band":"low","reasons":[],"risk":0.19360982560444398,"simulated":false,"source":"module","student":"s8","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s6','{"band":"low","change":"recovered","course":"NOW","held":false,"module":"M","previous_band":"high","reasons":[],"risk":0.16869691027064684,"simulated":false,"source":"module","student":"s6","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s1','{"band":"low","change":"recovered","course":"NOW","held":false,"module":"M","previous_band":"medium","reasons":[],"risk":0.1666330061155305,"simulated":false,"source":"module","student":"s1","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s7','{"band":"low","change":null,"course":"NOW","held":false,"module":"M","previous_band":"low","reasons":[],"risk":0.09958186519889985,"simulated":false,"source":"module","student":"s7","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s2','{"band":"low","change":null,"course":"NOW","held":false,"module":"M","previous_band":"low","reasons":[],"risk":0.09006265591666929,"simulated":false,"source":"module","student":"s2","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s4','{"band":"low","change":null,"course":"NOW","held":false,"module":"M","previous_band":"low","reasons":[],"risk":0.08794707107210636,"simulated":false,"source":"module","student":"s4","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s10','{"band":"low","change":null,"course":"NOW","held":false,"module":"M","previous_band":"low","reasons":[],"risk":0.0767640433677521,"simulated":false,"source":"module","student":"s10","week":2}',1798908674,-4567693989331117596,1);
INSERT INTO "outbox" VALUES('NOW','s5','{"band":"low","change":null,"course":"NOW","held":false,"module":"M","previous_band":"low","reasons":[],"risk":0.05489501017485534,"simulated":false,"source":"module","student":"s5","week":2}',1798908674,-4567693989331117596,1);
CREATE TABLE outcomes (
    course  TEXT NOT NULL,
    student TEXT NOT NULL,
    mark    REAL,
    result  TEXT,
    PRIMARY KEY (course, student)
) STRICT, WITHOUT ROWID;
INSERT INTO "outcomes" VALUES('OLD','s0',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s1',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s10',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s11',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s12',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s13',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s14',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s15',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s16',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s17',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s18',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s19',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s2',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s20',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s21',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s22',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s23',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s24',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s25',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s26',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s27',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s28',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s29',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s3',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s30',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s31',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s32',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s33',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s34',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s35',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s36',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s37',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s38',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s39',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s4',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s40',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s41',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s42',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s43',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s44',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s45',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s46',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s47',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s48',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s49',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s5',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s50',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s51',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s52',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s53',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s54',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s55',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s56',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s57',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s58',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s59',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s6',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s60',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s61',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s62',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s63',30.0,'fail');
INSERT INTO "outcomes" VALUES('OLD','s7',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s8',70.0,'pass');
INSERT INTO "outcomes" VALUES('OLD','s9',30.0,'fail');
CREATE TABLE pauses (
    course TEXT PRIMARY KEY,
    since  TEXT NOT NULL,
    author TEXT NOT NULL,
    reason TEXT NOT NULL
) STRICT;
INSERT INTO "pauses" VALUES('PAUSED','2027-01-02','token crm','Wrong roster');
CREATE TABLE positions (
    topic       TEXT    NOT NULL,
    partition   INTEGER NOT NULL,
    generation  TEXT    NOT NULL,
    next_offset INTEGER NOT NULL,
    PRIMARY KEY (topic, partition)
) STRICT;
CREATE TABLE rejects (
    sequence INTEGER PRIMARY KEY,
    rejected INTEGER NOT NULL,
    place    TEXT    NOT NULL,
    reason   TEXT    NOT NULL,
    cause    TEXT    NOT NULL
) STRICT;
INSERT INTO "rejects" VALUES(1,1798908671,'bad.jsonl, line 1','bad_value','`fact` must be enrolled, withdrew, handed_in or marked');
CREATE TABLE results (
    course   TEXT PRIMARY KEY,
    state    TEXT NOT NULL,
    reason   TEXT,
    week     INTEGER,
    analysed INTEGER,
    summary  TEXT, -- JSON
    report   TEXT  -- JSON
, redacted INTEGER) STRICT;
INSERT INTO "results" VALUES('NOW','scored',NULL,2,1798908674,'{"week":2,"bands":{"high":3,"medium":0,"low":8},"is_held":false,"is_probability":true,"module_weeks":[{"week":-1,"adoption":0.0,"significant":false},{"week":0,"adoption":0.0,"significant":false},{"week":1,"adoption":0.3333333333333333,"significant":true},{"week":2,"adoption":0.6666666666666666,"significant":true},{"week":3,"adoption":0.0,"significant":false},{"week":4,"adoption":0.0,"significant":false},{"week":5,"adoption":0.0,"significant":false}],"outlook":{"previous_high":0.36363636363636365,"newly_flagged":0,"recovered":2,"expected_at_risk":0.3283437540488719,"usual_at_risk":0.34375,"absent":0.0,"usual_absent":0.15625},"high_shares":{"1":0.36363636363636365,"2":0.2727272727272727}}','{"course":{"id":"NOW","module":"M","calendar":{"start":"2025-03-03","end":"2025-03-23"},"title":"Simulated","aliases":["42"],"instructors":[],"pass_mark":50.0,"is_simulated":false},"week":2,"is_simulated":false,"has_roster":true,"tutor":null,"unscored":null,"basis":{"source":"module","text":"The chance of failing or withdrawing, learned from 64 students in 1 finished course of this module. In the trial that chose it, on past students it had not seen, the model ranked one who did not pass as riskier than one who did 100% of the time.","model":{"learners":["logistic"],"courses":["OLD"],"students":64,"weeks":[1],"attributes":[],"outliers_dropped":0,"held_out_auc":0.9989177489177489,"standings":[{"learners":["logistic"],"held_out_auc":0.9989177489177489},{"learners":["forest"],"held_out_auc":1.0},{"learners":["c45"],"held_out_auc":1.0},{"learners":["forest","c45"],"held_out_auc":1.0}],"outline":{"tree":{"nodes":[{"class_weights":[42.0,22.0],"branching":{"column":8,"threshold":27.0,"children":{"start":1,"end":3}}},{"class_weights":[0.0,22.0],"branching":null},{"class_weights":[42.0,0.0],"branching":null}],"columns":[["events (percentile)","Numeric"],["active days (percentile)","Numeric"],["active weeks (percentile)","Numeric"],["forum events (percentile)","Numeric"],["seen lately (percentile)","Numeric"],["active days in 1 week (percentile)","Numeric"],["active days in 2 weeks (percentile)","Numeric"],["active days in 4 weeks (percentile)","Numeric"],["week 1 (percentile)","Numeric"]],"classes":["passed","at risk"]},"held_out_auc":0.9772727272727273}},"held":null,"simulated":false},"students":[{"student":"s3","risk":0.9243234362622136,"band":"high","change":"continuing","previous_band":"high","reasons":["1 active day since 17 Feb; a typical classmate had 2.","Not seen for 10 days; most of the class was active this week.","3 clicks in week 1; a typical classmate had 10."],"name":"Simulated student 3","tutor":"tutor@example.org","last_seen":"2025-03-06","active_days":[0,0,1,0]},{"student":"s0","risk":0.90074575964481,"band":"high","change":"continuing","previous_band":"high","reasons":["1 active day since 17 Feb; a typical classmate had 2.","No clicks in week 1; a typical classmate had 10.","Not seen for 6 days; most of the class was active this week."],"name":"Simulated student 0","tutor":"tutor@example.org","last_seen":"2025-03-10","active_days":[0,0,0,1]},{"student":"s9","risk":0.8485217109096638,"band":"high","change":"continuing","previous_band":"high","reasons":["1 active day since 17 Feb; a typical classmate had 2.","No clicks in week 1; a typical classmate had 10."],"name":"Simulated student 9","tutor":"tutor@example.org","last_seen":"2025-03-12","active_days":[0,0,0,1]},{"student":"s8","risk":0.19360982560444398,"band":"low","change":null,"previous_band":"low","reasons":[],"name":"Simulated student 8","tutor":"tutor@example.org","last_seen":"2025-03-11","active_days":[0,0,1,1]},{"student":"s6","risk":0.16869691027064684,"band":"low","change":"recovered","previous_band":"high","reasons":[],"name":"Simulated student 6","tutor":"tutor@example.org","last_seen":"2025-03-16","active_days":[0,0,1,1]},{"student":"s1","risk":0.1666330061155305,"band":"low","change":"recovered","previous_band":"medium","reasons":[],"name":"Simulated student 1","tutor":"tutor@example.org","last_seen":"2025-03-11","active_days":[0,0,1,1]},{"student":"s7","risk":0.09958186519889985,"band":"low","change":null,"previous_band":"low","reasons":[],"name":"Simulated student 7","tutor":"tutor@example.org","last_seen":"2025-03-10","active_days":[0,0,1,1]},{"student":"s2","risk":0.09006265591666929,"band":"low","change":null,"previous_band":"low","reasons":[],"name":"Simulated student 2","tutor":"tutor@example.org","last_seen":"2025-03-12","active_days":[0,0,1,1]},{"student":"s4","risk":0.08794707107210636,"band":"low","change":null,"previous_band":"low","reasons":[],"name":"Simulated student 4","tutor":"tutor@example.org","last_seen":"2025-03-14","active_days":[0,0,1,1]},{"student":"s10","risk":0.0767640433677521,"band":"low","change":null,"previous_band":"low","reasons":[],"name":"Simulated student 10","tutor":"tutor@example.org","last_seen":"2025-03-13","active_days":[0,0,1,1]},{"student":"s5","risk":0.05489501017485534,"band":"low","change":null,"previous_band":"low","reasons":[],"name":"Simulated student 5","tutor":"tutor@example.org","last_seen":"2025-03-15","active_days":[0,0,1,1]}],"class_weeks":[{"week":-1,"enrolled":12,"active":0},{"week":0,"enrolled":12,"active":0},{"week":1,"enrolled":12,"active":10},{"week":2,"enrolled":11,"active":10}],"profiles":[],"unusual":[],"significant":{"module":"M","courses":["OLD"],"simulated":false,"students":64,"well_performed":42,"summary":"Among the 64 students who stayed to the end of 1 finished course, activity in week 1 and week 2 told more about the outcome than chance would, allowing for all the other weeks. This is an association, and does not show a cause.","weeks":[{"week":-1,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":0,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":1,"adoption":0.3333333333333333,"significant":true,"p_value":0.01324668832791802,"well_performed":{"active_share":1.0,"mean_active_days":1.0,"median_events":24.5},"others":{"active_share":0.4090909090909091,"mean_active_days":0.4090909090909091,"median_events":0.0}},{"week":2,"adoption":0.6666666666666666,"significant":true,"p_value":0.008247938015496127,"well_performed":{"active_share":1.0,"mean_active_days":1.0,"median_events":22.5},"others":{"active_share":0.18181818181818182,"mean_active_days":0.18181818181818182,"median_events":0.0}},{"week":3,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":4,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":5,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}}],"blocks":[],"highlights":[{"first":1,"last":1,"direction":"positive","happenings":["the first week"],"comparison":"That week, 100% of those who went on to do well were active, against 41% of the others. They averaged 1.0 active days against 0.4, and typically had 25 events against 0.","advice":"Set a small first task, and contact anyone who has not started it."},{"first":2,"last":2,"direction":"positive","happenings":[],"comparison":"That week, 100% of those who went on to do well were active, against 18% of the others. They averaged 1.0 active days against 0.2, and typically had 23 events against 0.","advice":"Give the class a reason to log in, such as a short task, and contact anyone who stays away."}],"held_out_accuracy":1.0,"searches":[{"name":"M","students":64,"course_majority":0.65625,"weeks":[-1,0,1,2,3,4,5],"selection":{"adoption":[0.0,0.0,0.3333333333333333,0.6666666666666666,0.0,0.0,0.0],"runs":[{"columns":[2],"accuracy":1.0,"baseline_accuracy":1.0},{"columns":[3],"accuracy":1.0,"baseline_accuracy":1.0},{"columns":[3],"accuracy":1.0,"baseline_accuracy":1.0}],"accuracy":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"features":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"baseline_accuracy":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"t_test":{"mean_difference":0.0,"t":null,"p_value":1.0},"front":[{"columns":[2],"accuracy":1.0}],"chosen":{"columns":[2],"accuracy":1.0},"reason":"It is the only point on the front: no subset was smaller or more accurate.","evaluations":180,"held_out":{"selector":{"accuracy":1.0,"auc":1.0},"all_columns":{"accuracy":1.0,"auc":1.0},"majority":{"accuracy":0.65625,"auc":0.5},"folds":2}}}]}}',NULL);
INSERT INTO "results" VALUES('PAUSED','unscored','no enrolled student has any activity yet; check the course''s dates and aliases, and that its events arrive',2,1798908674,'{"week":2,"bands":null,"is_held":false,"is_probability":false,"module_weeks":[{"week":-1,"adoption":0.0,"significant":false},{"week":0,"adoption":0.0,"significant":false},{"week":1,"adoption":0.3333333333333333,"significant":true},{"week":2,"adoption":0.6666666666666666,"significant":true},{"week":3,"adoption":0.0,"significant":false},{"week":4,"adoption":0.0,"significant":false},{"week":5,"adoption":0.0,"significant":false}],"outlook":{"previous_high":null,"newly_flagged":0,"recovered":0,"expected_at_risk":null,"usual_at_risk":0.34375,"absent":null,"usual_absent":0.15625},"high_shares":{}}','{"course":{"id":"PAUSED","module":"M","calendar":{"start":"2025-03-03","end":"2025-03-23"},"title":"Simulated","aliases":["43"],"instructors":[],"pass_mark":50.0,"is_simulated":false},"week":2,"is_simulated":false,"has_roster":false,"tutor":null,"unscored":"no enrolled student has any activity yet; check the course''s dates and aliases, and that its events arrive","basis":null,"students":[],"class_weeks":[{"week":-1,"enrolled":0,"active":0},{"week":0,"enrolled":0,"active":0},{"week":1,"enrolled":0,"active":0},{"week":2,"enrolled":0,"active":0}],"profiles":[],"unusual":[],"significant":{"module":"M","courses":["OLD"],"simulated":false,"students":64,"well_performed":42,"summary":"Among the 64 students who stayed to the end of 1 finished course, activity in week 1 and week 2 told more about the outcome than chance would, allowing for all the other weeks. This is an association, and does not show a cause.","weeks":[{"week":-1,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":0,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":1,"adoption":0.3333333333333333,"significant":true,"p_value":0.01324668832791802,"well_performed":{"active_share":1.0,"mean_active_days":1.0,"median_events":24.5},"others":{"active_share":0.4090909090909091,"mean_active_days":0.4090909090909091,"median_events":0.0}},{"week":2,"adoption":0.6666666666666666,"significant":true,"p_value":0.008247938015496127,"well_performed":{"active_share":1.0,"mean_active_days":1.0,"median_events":22.5},"others":{"active_share":0.18181818181818182,"mean_active_days":0.18181818181818182,"median_events":0.0}},{"week":3,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":4,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}},{"week":5,"adoption":0.0,"significant":false,"p_value":1.0,"well_performed":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0},"others":{"active_share":0.0,"mean_active_days":0.0,"median_events":0.0}}],"blocks":[],"highlights":[{"first":1,"last":1,"direction":"positive","happenings":["the first week"],"comparison":"That week, 100% of those who went on to do well were active, against 41% of the others. They averaged 1.0 active days against 0.4, and typically had 25 events against 0.","advice":"Set a small first task, and contact anyone who has not started it."},{"first":2,"last":2,"direction":"positive","happenings":[],"comparison":"That week, 100% of those who went on to do well were active, against 18% of the others. They averaged 1.0 active days against 0.2, and typically had 23 events against 0.","advice":"Give the class a reason to log in, such as a short task, and contact anyone who stays away."}],"held_out_accuracy":1.0,"searches":[{"name":"M","students":64,"course_majority":0.65625,"weeks":[-1,0,1,2,3,4,5],"selection":{"adoption":[0.0,0.0,0.3333333333333333,0.6666666666666666,0.0,0.0,0.0],"runs":[{"columns":[2],"accuracy":1.0,"baseline_accuracy":1.0},{"columns":[3],"accuracy":1.0,"baseline_accuracy":1.0},{"columns":[3],"accuracy":1.0,"baseline_accuracy":1.0}],"accuracy":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"features":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"baseline_accuracy":{"mean":1.0,"deviation":0.0,"min":1.0,"lower_quartile":1.0,"median":1.0,"upper_quartile":1.0,"max":1.0},"t_test":{"mean_difference":0.0,"t":null,"p_value":1.0},"front":[{"columns":[2],"accuracy":1.0}],"chosen":{"columns":[2],"accuracy":1.0},"reason":"It is the only point on the front: no subset was smaller or more accurate.","evaluations":180,"held_out":{"selector":{"accuracy":1.0,"auc":1.0},"all_columns":{"accuracy":1.0,"auc":1.0},"majority":{"accuracy":0.65625,"auc":0.5},"folds":2}}}]}}',NULL);
CREATE TABLE roster (
    course     TEXT    NOT NULL,
    student    TEXT    NOT NULL,
    is_staff   INTEGER NOT NULL,
    name       TEXT,
    tutor      TEXT,
    aliases    TEXT    NOT NULL, -- a JSON list
    enrolled   TEXT,
    withdrawn  TEXT,
    attributes TEXT    NOT NULL, -- a JSON object
    PRIMARY KEY (course, student)
) STRICT, WITHOUT ROWID;
INSERT INTO "roster" VALUES('NOW','s0',0,'Simulated student 0','tutor@example.org','["100"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('NOW','s1',0,'Simulated student 1','tutor@example.org','["101"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('NOW','s10',0,'Simulated student 10','tutor@example.org','["110"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('NOW','s11',0,'Simulated student 11','tutor@example.org','["111"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('NOW','s2',0,'Simulated student 2','tutor@example.org','["102"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('NOW','s3',0,'Simulated student 3','tutor@example.org','["103"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('NOW','s4',0,'Simulated student 4','tutor@example.org','["104"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('NOW','s5',0,'Simulated student 5','tutor@example.org','["105"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('NOW','s6',0,'Simulated student 6','tutor@example.org','["106"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('NOW','s7',0,'Simulated student 7','tutor@example.org','["107"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('NOW','s8',0,'Simulated student 8','tutor@example.org','["108"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('NOW','s9',0,'Simulated student 9','tutor@example.org','["109"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s0',0,'Simulated student 0','tutor@example.org','["100"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s1',0,'Simulated student 1','tutor@example.org','["101"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s10',0,'Simulated student 10','tutor@example.org','["110"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s11',0,'Simulated student 11','tutor@example.org','["111"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s12',0,'Simulated student 12','tutor@example.org','["112"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s13',0,'Simulated student 13','tutor@example.org','["113"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s14',0,'Simulated student 14','tutor@example.org','["114"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s15',0,'Simulated student 15','tutor@example.org','["115"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s16',0,'Simulated student 16','tutor@example.org','["116"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s17',0,'Simulated student 17','tutor@example.org','["117"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s18',0,'Simulated student 18','tutor@example.org','["118"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s19',0,'Simulated student 19','tutor@example.org','["119"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s2',0,'Simulated student 2','tutor@example.org','["102"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s20',0,'Simulated student 20','tutor@example.org','["120"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s21',0,'Simulated student 21','tutor@example.org','["121"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s22',0,'Simulated student 22','tutor@example.org','["122"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s23',0,'Simulated student 23','tutor@example.org','["123"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s24',0,'Simulated student 24','tutor@example.org','["124"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s25',0,'Simulated student 25','tutor@example.org','["125"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s26',0,'Simulated student 26','tutor@example.org','["126"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s27',0,'Simulated student 27','tutor@example.org','["127"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s28',0,'Simulated student 28','tutor@example.org','["128"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s29',0,'Simulated student 29','tutor@example.org','["129"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s3',0,'Simulated student 3','tutor@example.org','["103"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s30',0,'Simulated student 30','tutor@example.org','["130"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s31',0,'Simulated student 31','tutor@example.org','["131"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s32',0,'Simulated student 32','tutor@example.org','["132"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s33',0,'Simulated student 33','tutor@example.org','["133"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s34',0,'Simulated student 34','tutor@example.org','["134"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s35',0,'Simulated student 35','tutor@example.org','["135"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s36',0,'Simulated student 36','tutor@example.org','["136"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s37',0,'Simulated student 37','tutor@example.org','["137"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s38',0,'Simulated student 38','tutor@example.org','["138"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s39',0,'Simulated student 39','tutor@example.org','["139"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s4',0,'Simulated student 4','tutor@example.org','["104"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s40',0,'Simulated student 40','tutor@example.org','["140"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s41',0,'Simulated student 41','tutor@example.org','["141"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s42',0,'Simulated student 42','tutor@example.org','["142"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s43',0,'Simulated student 43','tutor@example.org','["143"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s44',0,'Simulated student 44','tutor@example.org','["144"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s45',0,'Simulated student 45','tutor@example.org','["145"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s46',0,'Simulated student 46','tutor@example.org','["146"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s47',0,'Simulated student 47','tutor@example.org','["147"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s48',0,'Simulated student 48','tutor@example.org','["148"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s49',0,'Simulated student 49','tutor@example.org','["149"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s5',0,'Simulated student 5','tutor@example.org','["105"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s50',0,'Simulated student 50','tutor@example.org','["150"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s51',0,'Simulated student 51','tutor@example.org','["151"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s52',0,'Simulated student 52','tutor@example.org','["152"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s53',0,'Simulated student 53','tutor@example.org','["153"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s54',0,'Simulated student 54','tutor@example.org','["154"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s55',0,'Simulated student 55','tutor@example.org','["155"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s56',0,'Simulated student 56','tutor@example.org','["156"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s57',0,'Simulated student 57','tutor@example.org','["157"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s58',0,'Simulated student 58','tutor@example.org','["158"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s59',0,'Simulated student 59','tutor@example.org','["159"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s6',0,'Simulated student 6','tutor@example.org','["106"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s60',0,'Simulated student 60','tutor@example.org','["160"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s61',0,'Simulated student 61','tutor@example.org','["161"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s62',0,'Simulated student 62','tutor@example.org','["162"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s63',0,'Simulated student 63','tutor@example.org','["163"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s7',0,'Simulated student 7','tutor@example.org','["107"]',NULL,NULL,'{"group":"b"}');
INSERT INTO "roster" VALUES('OLD','s8',0,'Simulated student 8','tutor@example.org','["108"]',NULL,NULL,'{"group":"a"}');
INSERT INTO "roster" VALUES('OLD','s9',0,'Simulated student 9','tutor@example.org','["109"]',NULL,NULL,'{"group":"b"}');
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;
INSERT INTO "settings" VALUES('timezone','Europe/London');
INSERT INTO "settings" VALUES('revised','2027-01-02T16:51:11.405915438+00:00');
INSERT INTO "settings" VALUES('erasures','279385264069803758235392819926801339671');
INSERT INTO "settings" VALUES('mail_schedule','0 7 * * 1');
INSERT INTO "settings" VALUES('mail_slot','2026-12-28T07:00:00+00:00');
CREATE TABLE tokens (
    name    TEXT PRIMARY KEY,
    hash    BLOB    NOT NULL UNIQUE,
    scope   TEXT    NOT NULL,
    site    TEXT    NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER
) STRICT;
INSERT INTO "tokens" VALUES('crm',X'F83CECCB1177B29C51323CFAF8D934720BFD723C401DD098E968878C21B73104','admin','',1798908671,NULL);
INSERT INTO "tokens" VALUES('vle',X'482045F4D2EDCABEC21845829946124DEC794987565332D9121827FFE2BACBDA','ingest','north',1798908671,1798995071);
CREATE INDEX outbox_by_age ON outbox (is_pending, queued);
CREATE INDEX roster_by_tutor ON roster (lower(tutor), course) WHERE tutor IS NOT NULL;
CREATE INDEX credentials_by_holder ON credentials (holder, kind);
CREATE INDEX credentials_by_expiry ON credentials (expires);
COMMIT;
