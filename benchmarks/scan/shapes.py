"""The logs that `stint scan` is measured on, modelled on those of real programs. generate.c explains the templates.

Those marked `held_out` show whether the speed carries over to other logs, so never profile or tune on them.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    title: str
    names: str
    record: str
    header: str = ""
    name: str = "name"  # the field
    value: str = "value"
    whole: bool = False  # the values are integers
    unit: str = ""  # that the field's name gives, if not seconds; the peers know only the numbers
    pattern: str = ""
    held_out: bool = False


PHASES = "<step|generate_waves|compute_wave_pressure|wetted_panels|collide|velocity_potential|integrate|render>"
ROUTES = "/api/v<0..19>/<users|orders|items|carts|search|login|invoices|feeds|assets|notifications>"
FUNCTIONS = "<llvm::ScheduleDAGMILive|clang::CodeGen::CodeGenFunction|mlir::detail::OpToOpPassAdaptor>::" \
            "<runOnOperation|EmitCompoundStmtWithoutScope|initializeRegisterPressure|schedule>"
CLOCK = "<00..23>:<00..59>:<00..59>"
STAMP = f"2026-03-14T{CLOCK}.<000..999>Z"
ADDRESS = "10.<0..255>.<0..255>.<0..255>"
METHOD = "<75% GET|POST>"
STATUS = "<97% 200|404>"
AGENT = "<67% Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/<110..131>.0|curl/8.5.0>"
UUID = "<hex 8>-<hex 4>-<hex 4>-<hex 4>-<hex 12>"

INTEGERS = Shape("integers", PHASES, "<name> <time 0 400>", whole=True)
DECIMALS = Shape("decimals", PHASES, "<name> <time 3 0.4>")
DISTINCT = Shape("nearly every value different", PHASES, "<name> <time 6 400>")
MANY_NAMES = Shape("100,000 names", "function_<0..99999>", "<name> <time 0 400>", whole=True)

PAIRS = [
    INTEGERS,
    DECIMALS,
    Shape("names of 2 to 5 bytes", "<fft|io|mesh|solve|halo|sum>", "<name> <time 0 40>", whole=True),
    Shape("names of 33 to 61 bytes", FUNCTIONS, "<name> <time 2 4>"),
    Shape("dotted names", "<web|db|cache|queue>.<eu-west-1|us-east-2>.<read|write|connection_setup>.latency",
          "<name> <time 1 12>", held_out=True),
]

CSV = [
    Shape("5 columns", PHASES, "<0..999999>,node<00..31>,<name>,<98% ok|late>,<time 3 0.4>",
          header="frame,node,name,status,value"),
    Shape("4 columns, quoted as by R", PHASES, '"<1..999999>","<name>","<cold|warm>",<time 3 0.4>',
          header='"row","name","cache","value"'),
    Shape("JMeter's 17 columns", ROUTES,
          '17734<00000000..99999999>,<time 0 40>,<name>,<97% 200,OK|500,"Failed, with ""no route""">,'
          "Thread Group 1-<1..200>,text,true,,<200..50000>,<100..900>,200,200,https://shop.example.org<name>,"
          "<1..900>,0,<0..40>",
          header="timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,"
                 "bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect",
          name="label", value="elapsed", whole=True),
    Shape("12 columns, all quoted", ROUTES,
          f'"{STAMP}","{ADDRESS}","{METHOD}","<name>","{STATUS}","<0..50000>","{AGENT}","{UUID}","<eu|us>","",'
          '"<time 3 0.04>","<hit|miss>"',
          header='"time","client","method","name","status","bytes","agent","id","region","user","value","cache"'),
    Shape("40 columns of counters", PHASES, "<0..9999>,<name><30..30* ,<0..99999>>,<time 2 4><7..7* ,0.<000..999>>",
          header=",".join(["rank", "name", *(f"c{n}" for n in range(30)), "value", *(f"r{n}" for n in range(7))])),
    Shape("line breaks in cells", "<SELECT|INSERT|UPDATE|COMMIT|BIND>",
          f'2026-03-14 {CLOCK}.<000..999> UTC,"app","shop",<1000..32000>,"{ADDRESS}:<1024..65535>",<hex 8>.<hex 4>,'
          '"<name>",LOG,00000,<time 3 0.4>,"select ""id"", ""total""<20% \n > from orders where id = <1..99999>",,,',
          header="time,user,database,pid,client,session,name,severity,state,value,query,detail,hint,context"),
    Shape("a load balancer's 14 columns", ROUTES,
          f'https,{STAMP},app/shop/<hex 16>,{ADDRESS}:<1024..65535>,0.00<0..9>,<time 3 0.04>,{STATUS},<100..900>,'
          f'<200..50000>,{METHOD},<name>,"{AGENT}",TLSv1.<2|3>,Root=1-<hex 8>-<hex 24>',
          header="type,time,balancer,client,queue,value,status,received,sent,method,name,agent,protocol,trace",
          held_out=True),
]

JSON_LINES = [
    Shape("flat", ROUTES,
          f'{{"ts":"{STAMP}","level":"info","method":"{METHOD}","name":"<name>","status":{STATUS},'
          '"bytes":<0..50000>,"value":<time 2 0.4>}'),
    Shape("escapes, and many distinct values", ROUTES,
          f'{{"ts":"{STAMP}","level":"info","msg":"served \\"<name>\\" to {ADDRESS}<10% \\n\\tat C:\\\\srv\\\\app.js>",'
          '"name":"<name>","value":<time 3 40>}'),
    Shape("optional keys", ROUTES,
          '{"level":30,"time":17734<00000000..99999999><50% ,"pid":<1..32000>><50% ,"user":"<hex 8>">,"name":"<name>"'
          '<30% ,"cached":<true|false>><30% ,"parent":null><20% ,"retries":<0..3>>,"value":<time 1 4>'
          '<30% ,"tags":["a"<0..3* ,"<hex 4>">]><10% ,"err":{"type":"Timeout","code":-<1..110>}>}'),
    Shape("k6's, nested", "http_req_<duration|blocked|connecting|tls_handshaking|sending|waiting|receiving>",
          f'{{"metric":"<name>","type":"Point","data":{{"time":"2026-03-14T{CLOCK}.<000000..999999>+01:00",'
          f'"value":<time 6 0.4>,"tags":{{<90% "expected_response":"true",>"group":"","method":"{METHOD}",'
          f'"name":"https://example.org{ROUTES}","proto":"HTTP/1.1","scenario":"default","status":"{STATUS}"}}}}}}',
          name="metric", value="data.value"),
    Shape("Caddy's, 1 KB with arrays", ROUTES,
          '{"level":"info","ts":17734<00000..99999>.<0000000..9999999>,"logger":"http.log.access.log0",'
          f'"msg":"handled request","request":{{"remote_ip":"{ADDRESS}","remote_port":"<1024..65535>",'
          f'"client_ip":"{ADDRESS}","proto":"HTTP/2.0","method":"{METHOD}","host":"www.example.org","uri":"<name>",'
          f'"headers":{{"Accept":["*/*"],"User-Agent":["{AGENT}"]<50% ,"Cookie":["session=<hex 32>"]>,'
          f'"X-Forwarded-For":["{ADDRESS}"],"X-Forwarded-Proto":["https"]<70% ,"Accept-Encoding":["gzip, br"]>}},'
          '"tls":{"resumed":<true|false>,"version":772,"cipher_suite":4865,"proto":"h2"}},"bytes_read":0,"user_id":"",'
          f'"duration":<time 9 0.004>,"size":<0..50000>,"status":{STATUS},"resp_headers":{{"Server":["Caddy"],'
          '"X-Content-Type-Options":["nosniff"],"X-Frame-Options":["DENY"],"Vary":["Accept-Encoding"<30% ,"Origin">],'
          '"Content-Length":["<0..50000>"],"Strict-Transport-Security":["max-age=31536000; preload"],'
          f'"Last-Modified":["Sat, 14 Mar 2026 {CLOCK} GMT"],"Cache-Control":["max-age=3600, public"],'
          '"Content-Type":["<text/html|application/json>"]<60% ,"Etag":["\\"<hex 15>\\""]>}}',
          name="request.uri", value="duration"),
    Shape("Python's, with spaces", "<train|eval|load|checkpoint>.<forward|backward|step>",
          f'{{"asctime": "2026-03-14 {CLOCK},<000..999>", "levelname": "INFO", "event": "<name>", '
          '"message": "batch <1..9999> \\u2713", "loss": <0..2>.<000000..999999>, "lr": <1..9>e-05, '
          '"shape": [<1..64>, 3, 224, 224], "seconds": <time 4 0.04>}', name="event", value="seconds", held_out=True),
    Shape("MongoDB's, deeply nested", "shop.<orders|users|items|carts>",
          f'{{"t":{{"$date":"{STAMP}"}},"s":"I",  "c":"COMMAND",  "id":51803,   "ctx":"conn<1..999>",'
          '"msg":"Slow query","attr":{"type":"command","ns":"<name>","command":{"aggregate":"orders","pipeline":['
          '{"$match":{"total":{"$gt":<1..999>}}}<0..3* ,{"$sort":{"<hex 4>":-1}}>],"cursor":{},'
          f'"lsid":{{"id":{{"$uuid":"{UUID}"}}}}}},"planSummary":"COLLSCAN","docsExamined":<0..99999>,'
          '<50% "cursorExhausted":true,>"locks":{"Global":{"acquireCount":{"r":<1..99>}}},'
          '"durationMillis":<time 0 100>}}', name="attr.ns", value="attr.durationMillis", whole=True,
          unit="ms", held_out=True),
]

REGEXES = [
    Shape("an access log", ROUTES,
          f'{ADDRESS} - - [14/Mar/2026:{CLOCK} +0000] "{METHOD} <name> HTTP/1.1" {STATUS} <0..50000> "-" '
          '"<67% Mozilla/5.0 (X11; Linux x86_64)|curl/8.5.0>" <time 3 0.004>',
          pattern=r'"[A-Z]+ (?P<name>\S+) HTTP/[\d.]+" .* (?P<value>[\d.]+)$'),
    Shape("OpenStack's log", "/v2/54fadb412c4e40cdbaed9335e4c35a9e/<servers/detail|os-server-external-events|flavors>",
          f"2026-03-14 {CLOCK}.<000..999> <2000..26000> INFO <50% nova.osapi_compute.wsgi.server [req-{UUID} <hex 32> "
          f'<hex 32> - - -] {ADDRESS} "{METHOD} <name> HTTP/1.1" status: {STATUS} len: <200..2000> time: <time 7 0.04>|'
          f"nova.compute.manager [req-{UUID} - - - - -] [instance: {UUID}] VM <Started|Paused> (Lifecycle Event)>",
          pattern=r'"[A-Z]+ (?P<name>\S+) HTTP/1.1" status: \d+ len: \d+ time: (?P<value>[\d.]+)'),
    Shape("Rails' log", "<Users|Orders|Items|Carts>Controller#<index|show|create>",
          f"I, [{STAMP} #<1000..32000>]  INFO -- : [{UUID}] <40% Completed <name> {STATUS} in <time 1 12>ms "
          f'(Views: <0..99>.<0..9>ms)|Started {METHOD} "{ROUTES}" for {ADDRESS}>',
          pattern=r"Completed (?P<name>\S+) \d+ in (?P<value>[\d.]+)ms", held_out=True),
]

LOGFMT = Shape("logfmt", ROUTES,
               f'ts={STAMP} level=info msg="request done" name=<name> status={STATUS} value=<time 2 0.4>ms')

BLOCK = f"{PHASES}:<0..300>"
COMPILER = f"<5% clang -c -o {PHASES}.o -DSPEC -DNDEBUG -Iinclude -O3 -march=native source<0..99>.c|" \
           f"INFO: Processing DAG {BLOCK} with <0..90> insts and max latency <0..20>. (Time = <0..5000> ms)>"
EVENT = f'EVENT: {{"event_id": <"ProcessDag", "name": "{BLOCK}", "num_instructions": <1..90>, "max_latency": <0..20>|' \
        '"HeuristicResult", "length": <1..99>, "spill_cost": <0..99>, "cost": <0..999>, "elapsed": <0..9>|' \
        '"CostLowerBound", "cost": <0..999>|"Enumerating", "target_length": <1..99>|' \
        f'"BestResult", "name": "{BLOCK}", "cost": <0..999>, "length": <1..99>, "optimal": <true|false>|' \
        '"ScheduleVerifiedSuccessfully">, "time": <0..5000>}'


def spec_log(title: str, line: str) -> Shape:
    return Shape(title, "<500..539>.bench_r", "  Building <name> base test-64: (build_base_test-64.0000)\n"
                 f"<20000..20000* {line}\n>  Elapsed compile for '<name>': 00:00:<10..59> (<10..59>)")


SPEC = [spec_log("among a compiler's lines", COMPILER), spec_log("among OptSched's events", f"<{COMPILER}|{EVENT}>")]
