"""The page's requests, and who may make them. Nothing is kept from one request to the next."""

import json
import os
import re
import secrets
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from idiovox.errors import IdiovoxError
from idiovox.model.core import Model, default_model_file
from idiovox.web.jobs import Event, Job

LOOPBACK = "127.0.0.1"
MAX_MEGABYTES = 500  # in one request
HEADERS = {
    # The report is shown in a frame that inherits this policy; it has inline styles and audio.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
        "style-src 'self' 'unsafe-inline'; media-src blob: data:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

_one_job = threading.Lock()


def create_app(port: int, token: str, scratch: Path, model_file: Path | None = None) -> Flask:
    model = Model.load(model_file)
    hosts = [re.sub(":80$", "", f"{name}:{port}") for name in (LOOPBACK, "localhost")]
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_MEGABYTES * 10**6, MAX_FORM_PARTS=20)

    @app.before_request
    def admit() -> None:
        own = f"http://{(host := request.headers.get('Host'))}"
        if host not in hosts or request.headers.get("Origin", own) != own:
            abort(403, "Only the page on this computer may ask.")
        given = request.headers.get("Authorization", "").encode()
        if request.method == "POST" and not secrets.compare_digest(
            given, f"Bearer {token}".encode()
        ):
            abort(403, "Open the whole address that `idiovox serve` printed.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[Event, int]:
        if isinstance(error, RequestEntityTooLarge):
            return {"error": f"The files may hold {MAX_MEGABYTES} MB together."}, 413
        return {"error": error.description}, error.code or 500

    def answer(task: Callable[[Job], Iterator[Event]]) -> Response:
        """One line of JSON an event. The last is sent once the upload has been erased."""
        form, files = request.form, request.files

        def lines() -> Generator[str, None, None]:
            with _workspace(scratch) as folder:
                job = Job(model, model_file or default_model_file(), folder)
                try:
                    job.receive(form, files)
                    for event in task(job):
                        if "progress" in event:
                            yield f"{json.dumps(event)}\n"
                except IdiovoxError as error:
                    event = {"error": job.without_folders(str(error))}
            yield f"{json.dumps(event)}\n"

        # Flask closes the uploads when this view returns, so the first step has to run in it.
        events = lines()
        response = Response(chain([next(events)], events), mimetype="application/x-ndjson")
        response.call_on_close(events.close)
        return response

    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/inspect", "inspect", lambda: answer(Job.inspect), methods=["POST"])
    app.add_url_rule("/compare", "compare", lambda: answer(Job.compare), methods=["POST"])
    return app


@contextmanager
def _workspace(scratch: Path) -> Iterator[Path]:
    """A folder for the upload and for all that is cached of it.

    The cache's place is a setting of the whole process, so jobs take turns.
    """
    with _one_job, TemporaryDirectory(dir=scratch) as folder:
        usual = os.environ.get("IDIOVOX_CACHE", "")
        os.environ["IDIOVOX_CACHE"] = folder
        try:
            yield Path(folder)
        finally:
            os.environ["IDIOVOX_CACHE"] = usual
