"""Runs in fakesnow's environment: its server, with passwords, refusals and bulk loading added.

Usage: python snowflake_app.py PORT PASSWORD
"""

import gzip
import json
import re
import sys

import uvicorn
from fakesnow.server import login_request, query_request, shared_fs
from fakesnow.server import routes as fakesnow_routes
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

PORT, PASSWORD = sys.argv[1:]
state = {"refusals": [], "queries": [], "logins": [], "telemetry": []}


async def body_of(request):
    body = await request.body()
    return json.loads(gzip.decompress(body) if request.headers.get("Content-Encoding") == "gzip" else body)


def refusal(code, message):
    code = f"{code:06d}"
    return JSONResponse({"data": {"errorCode": code}, "code": code, "message": message, "success": False})


def planned_refusal(text):
    for pattern, code, message in state["refusals"]:
        if re.search(pattern, text, re.IGNORECASE):
            return refusal(code, message)
    return None


async def login(request):
    sent = (await body_of(request))["data"]
    parameters = sent.get("SESSION_PARAMETERS", {})
    state["logins"].append({"parameters": parameters})
    if sent.get("PASSWORD") != PASSWORD:
        return refusal(390100, "Incorrect username or password was specified.")
    if refused := planned_refusal("<login>"):
        return refused
    answer = json.loads((await login_request(request)).body)
    # Snowflake answers with the session's parameters and role. Telemetry is on unless the login turns it off.
    telemetry = str(parameters.get("CLIENT_TELEMETRY_ENABLED", True)).lower() == "true"
    answer["data"]["parameters"].append({"name": "CLIENT_TELEMETRY_ENABLED", "value": telemetry})
    answer["data"]["sessionInfo"] |= {
        "roleName": "REPORTER",
        "warehouseName": request.query_params.get("warehouse", "").upper() or None,
    }
    answer["data"] = {"masterToken": "stand-in", "sessionId": len(state["logins"])} | answer["data"]
    return JSONResponse(answer)


async def query(request):
    sql = (await body_of(request))["sqlText"]
    state["queries"].append(sql)
    try:
        answer = planned_refusal(sql) or await query_request(request)
    except Exception as error:
        answer = refusal(9999, str(error))
    if answer.status_code >= 500:
        # The client would retry such an answer for as long as its timeout allows.
        answer = refusal(9999, answer.body.decode())
    # Snowflake repeats the role in each answer, and the client takes it from there.
    body = answer.body.replace(b'"finalSchemaName":', b'"finalRoleName":"REPORTER","finalSchemaName":', 1)
    return Response(body, answer.status_code, media_type="application/json")


async def telemetry(request):
    state["telemetry"].append(request.url.path)
    return JSONResponse({"success": True})


async def control(request):
    asked = await body_of(request)
    state.update(asked.get("state", {}))
    if "duckdb" in asked:
        try:
            shared_fs.duck_conn.cursor().execute(asked["duckdb"])
        except Exception as error:
            return JSONResponse({"error": str(error)})
    return JSONResponse(state)


routes = [
    Route("/session/v1/login-request", login, methods=["POST"]),
    Route("/queries/v1/query-request", query, methods=["POST"]),
    Route("/telemetry/{rest:path}", telemetry, methods=["POST"]),
    Route("/stand-in", control, methods=["POST"]),
    *fakesnow_routes,
]
uvicorn.run(Starlette(routes=routes), host="127.0.0.1", port=int(PORT), log_level="warning")
