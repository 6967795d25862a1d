"""Serves the toolset as `mcp-serve` does, but with no log line for each request."""

import logging
import sys

import uvicorn
from mcp_runtime.server import build_server

app = build_server("duckdb-analyst", "baseline_tools").streamable_http_app(json_response=True)
logging.disable(logging.INFO)
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
