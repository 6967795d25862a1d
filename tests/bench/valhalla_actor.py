"""Answers lines of {action, request} with Valhalla in this process, and gives the milliseconds."""
import json
import sys
import time

import valhalla

actor = valhalla.Actor(sys.argv[1])
for line in sys.stdin:
    job = json.loads(line)
    request = json.dumps(job["request"])
    started = time.perf_counter()
    reply = getattr(actor, job["action"])(request)
    milliseconds = (time.perf_counter() - started) * 1000
    print("=" + json.dumps({"milliseconds": milliseconds, "reply": json.loads(reply)}), flush=True)
