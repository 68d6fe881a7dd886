"""A Holdpoint client in the standard library alone. Copy it into your project."""

import contextlib
import http.client
import json
import os
import threading
import time
import urllib.parse
import uuid

LEASE_MS = 30_000
RETRY_SECONDS = 10
PASSING = (429, 502, 503, 504)


class HoldpointError(Exception):
    """Misuse, or a server that cannot be reached. The tool has not run."""

    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


class Gate:
    def __init__(self, url=None, token=None, namespace=None):
        self._url = urllib.parse.urlsplit(url or os.environ.get("HOLDPOINT_STORE", "http://127.0.0.1:7420"))
        self._token = (token or os.environ.get("HOLDPOINT_TOKEN", "")).strip()
        if self._url.scheme not in ("http", "https"):
            raise HoldpointError("invalid_config", "HOLDPOINT_STORE must be a server's http(s):// URL.")
        if not self._token:
            raise HoldpointError("unauthenticated", "Set HOLDPOINT_TOKEN to an agent's token.")
        me = self._request("/v1/me")
        self._namespace = namespace or me.get("namespace", "default")

    def begin_turn(self, session, **options):
        """Begins the work for one user message, which ends the turn before it. Returns the turn's id."""
        return self._command("beginTurn", namespace=self._namespace, session=session, **options)["id"]

    def stop(self, session):
        """Ends the session's turn and cancels its requests."""
        self._command("stop", namespace=self._namespace, session=session)

    def guard(self, effect_key=None, **facts):
        """Wraps a function so that it runs only when the policy or a person lets it.

        `facts` are what the policy is told: effects, risk, output, paths, shell.
        `effect_key` takes the same arguments as the function, and names its real-world effect.
        """

        def wrap(tool):
            def guarded(args, turn=None, call_id=None, on_wait=None):
                runner = {"holder": uuid.uuid4().hex, "leaseMs": LEASE_MS}
                call = self._command(
                    "submit",
                    namespace=self._namespace,
                    workspace=os.getcwd(),
                    tool=tool.__name__,
                    declared=facts,
                    args=args,
                    turn=turn,
                    callId=call_id,
                    effectKey=effect_key and effect_key(**args),
                    editable=True,
                    runner=runner,
                )["call"]
                if on_wait and call["state"]["status"] == "pending":
                    on_wait(call["id"])
                return self._see_through(call, runner, tool, effect_key)

            return guarded

        return wrap

    def _see_through(self, call, runner, tool, effect_key):
        while True:
            status = call["state"]["status"]
            # This is the only licence to run. `approved` is none: another process may spend it first.
            if status == "running" and call["lease"]["holder"] == runner["holder"]:
                return self._run(call, runner, tool)
            if status == "approved":
                # A reviewer may have edited the arguments, so the key comes from the stored ones.
                key = effect_key and effect_key(**call["args"])
                call = self._command("claim", id=call["id"], digest=call["digest"], runner=runner, effectKey=key)["call"]
                if call.get("request", {}).get("stale"):
                    raise HoldpointError("misuse", "The request has a precondition, which this client cannot check.")
                continue
            news = self._wait_for(call["id"])
            call = news["call"]
            if call["state"]["status"] not in ("pending", "approved", "running"):
                return news["outcome"]

    def _wait_for(self, call_id):
        try:
            return self._request(f"/v1/calls/{call_id}?wait=20s")
        except KeyboardInterrupt:
            self._command("cancel", id=call_id, cause="aborted")
            raise

    def _run(self, call, runner, tool):
        done = threading.Event()

        def keep_lease():
            while not done.wait(LEASE_MS / 3000):
                with contextlib.suppress(HoldpointError):
                    self._command("renew", id=call["id"], **runner)

        threading.Thread(target=keep_lease, daemon=True).start()
        try:
            value = tool(**call["args"])
        except Exception as error:
            result = {"kind": "threw", "error": {"name": type(error).__name__, "message": str(error)}}
        else:
            result = _returned(value)
        finally:
            done.set()
        try:
            self._command("finish", id=call["id"], holder=runner["holder"], result=result)
            return self._request(f"/v1/calls/{call['id']}")["outcome"]
        except HoldpointError as error:
            # Raising would say that the tool has not run.
            message = f"The call ran, but how it ended could not be confirmed. Do not retry it. {error}"
            return {"id": call["id"], "status": "unknown", "message": message}

    def _command(self, name, **fields):
        given = {key: value for key, value in fields.items() if value is not None}
        return self._request(f"/v1/commands/{name}", json.dumps(given, allow_nan=False))

    def _request(self, path, body=None):
        # Every attempt carries the same key, so a command whose reply was lost is not applied again.
        headers = {"Authorization": f"Bearer {self._token}", "Idempotency-Key": uuid.uuid4().hex}
        give_up_at = None
        while True:
            try:
                status, reply = self._exchange(path, body, headers)
                if status not in PASSING:
                    break
                why = f"it answered with the status {status}"
            except (OSError, http.client.HTTPException) as error:
                why = error
            give_up_at = give_up_at or time.monotonic() + RETRY_SECONDS
            if time.monotonic() > give_up_at:
                raise HoldpointError("store_unreachable", f"{self._url.geturl()} cannot be reached: {why}")
            time.sleep(0.25)
        try:
            data = json.loads(reply)
            if status == 200:
                return data
            raise HoldpointError(data["code"], data["detail"])
        except (ValueError, KeyError, TypeError):
            raise HoldpointError("store_unreachable", f"{self._url.geturl()} is not a Holdpoint server.") from None

    def _exchange(self, path, body, headers):
        # Not urllib, which would follow a redirect and take the token along.
        connect = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        with contextlib.closing(connect(self._url.netloc, timeout=30)) as connection:
            connection.request("GET" if body is None else "POST", self._url.path.rstrip("/") + path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()


def _returned(value):
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return {"kind": "returned", "unstored": "it was not stored, because it is not JSON"}
    return {"kind": "returned", "value": value}
