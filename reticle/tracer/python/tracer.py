"""Starts the tracer. A library is patched when the app imports it, and no sooner."""

import functools
import importlib
from types import ModuleType

from . import context, frames, imports, link

# The module to wait for, and the function of ours that is given it.
_PATCHES = {
    "_dbm": "drivers.untraced:patch_dbm",
    "_gdbm": "drivers.untraced:patch_dbm",
    "aiohttp.client": "effects.http:patch_aiohttp",
    "aiohttp.http_writer": "servers.aiohttp:patch_writer",
    "aiohttp.web_protocol": "servers.aiohttp:patch_protocol",
    "aiohttp.web_ws": "servers.aiohttp:patch_websocket",
    "apsw": "drivers.untraced:patch_apsw",
    "asyncio.base_events": "work.tasks:patch_asyncio",
    "asyncio.queues": "work.queues:patch_asyncio",
    "asyncio.streams": "effects.sockets:patch_streams",
    "asyncpg.connection": "drivers.asyncpg:patch",
    "builtins": "effects.files:patch_open",
    "concurrent.futures.process": "effects.processes:patch_executor",
    "concurrent.futures.thread": "work.executors:patch",
    "contextlib": "errors.catch_alls:patch_contextlib",
    "daphne.server": "servers.asgi:patch_daphne",
    "django.core.handlers.exception": "frameworks.django:patch_errors",
    "django.core.mail.backends.console": "effects.mail:patch_django_backend",
    "django.core.mail.backends.dummy": "effects.mail:patch_django_backend",
    "django.core.mail.backends.locmem": "effects.mail:patch_django_backend",
    "django.template.loader_tags": "frameworks.templates:patch_django",
    "duckdb": "drivers.untraced:patch_duckdb",
    "flask.app": "frameworks.flask:patch",
    "flask_socketio": "frameworks.flask:patch_socketio",
    "gevent._socket3": "effects.sockets:patch_socket",
    "gevent.greenlet": "work.greenlets:patch",
    "gevent.pywsgi": "servers.wsgi:patch_gevent",
    "gevent.ssl": "effects.sockets:patch_ssl",
    "gradio.queueing": "frameworks.gradio:patch_queue",
    "gradio.utils": "frameworks.gradio:patch_errors",
    "grpc": "drivers.untraced:patch_grpc",
    "gunicorn.workers.base": "servers.wsgi:patch_gunicorn",
    "gunicorn.workers.gasgi": "servers.asgi:patch_gunicorn",
    "http.client": "effects.http:patch_http_client",
    "http.server": "servers.http_server:patch",
    "httpx": "effects.http:patch_httpx",
    "httpx2": "effects.http:patch_httpx",
    "hypercorn.app_wrappers": "servers.asgi:patch_hypercorn",
    "importlib.machinery": "errors.catch_alls:patch_imports",
    "jinja2.environment": "frameworks.templates:patch_jinja",
    "logging": "errors.logs:patch_logging",
    "loguru._handler": "errors.logs:patch_loguru",
    "multiprocessing.pool": "effects.processes:patch_pool",
    "multiprocessing.process": "effects.processes:patch_process",
    "multiprocessing.queues": "effects.processes:patch_queue",
    "MySQLdb.connections": "drivers.mysql:patch_mysqlclient",
    "nicegui.app.app": "frameworks.nicegui:patch_errors",
    "nicegui.timer": "frameworks.nicegui:patch_timer",
    "os": "effects.files:patch_os effects.processes:patch_os",
    "psycopg": "drivers.psycopg:patch",
    "psycopg2._psycopg": "drivers.psycopg2:patch",
    "pycurl": "drivers.untraced:patch_pycurl",
    "pymongo.monitoring": "drivers.pymongo:patch",
    "pymysql.connections": "drivers.mysql:patch_pymysql",
    "queue": "work.queues:patch_queue",
    "runpy": "errors.catch_alls:patch_compile",
    "simple_websocket.ws": "servers.websocket:patch_simple_websocket",
    "smtplib": "effects.mail:patch_smtplib",
    "socket": "effects.sockets:patch_socket",
    "sqlite3.dbapi2": "drivers.sqlite:patch",
    "ssl": "effects.sockets:patch_ssl",
    "streamlit.error_util": "frameworks.streamlit:patch_errors",
    "streamlit.runtime.scriptrunner.script_cache": "errors.catch_alls:patch_compile",
    "streamlit.runtime.scriptrunner_utils.script_requests": "frameworks.streamlit:patch_reruns",
    "subprocess": "effects.processes:patch_subprocess",
    "threading": "work.threads:patch",
    "tornado.web": "servers.tornado:patch_web",
    "tornado.websocket": "servers.tornado:patch_websocket",
    "traceback": "errors.logs:patch_traceback",
    "urllib3.connectionpool": "effects.http:patch_urllib3",
    "uvicorn.config": "servers.asgi:patch_uvicorn",
    "uvloop": "work.tasks:patch_uvloop",
    "waitress.server": "servers.wsgi:patch_waitress",
    "werkzeug.serving": "servers.http_server:patch_werkzeug",
    "wsgiref.handlers": "servers.wsgi:patch_wsgiref",
}
# Importing one of these is a gap. See drivers/untraced.py.
_UNTRACED_DRIVERS = (
    *("_mysql_connector", "adbc_driver_manager", "confluent_kafka", "cx_Oracle", "ibm_db", "libsql", "lmdb", "mariadb"),
    *("mssql_python", "oracledb", "plyvel", "psycopg2cffi", "pylibmc", "pymssql", "pyodbc", "pysqlite3", "sqlcipher3"),
    "eventlet",  # No driver, but work that it spawns is not followed.
)


def start(socket_folder: str, project: str) -> None:
    frames.set_project(project)
    link.set_folder(socket_folder)
    context.forget_on_fork()
    patches = {**_PATCHES, **dict.fromkeys(_UNTRACED_DRIVERS, "drivers.untraced:declare_gap")}
    imports.after_import({name: functools.partial(_patch, functions) for name, functions in patches.items()})
    importlib.import_module("importlib.machinery")


def _patch(functions: str, library: ModuleType) -> None:
    try:
        for function in functions.split():
            module, name = function.split(":")
            getattr(importlib.import_module(f"{__package__}.{module}"), name)(library)
    except Exception as error:
        link.add_process_gap(f"this version of {library.__name__} could not be traced ({error!r:.200})")
