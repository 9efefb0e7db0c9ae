"""A small HTTP registry that answers as Confluent's or Karapace does, and fails on demand."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class RegistryStub(ThreadingHTTPServer):
    def __init__(self, flavour="confluent", tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.flavour = flavour
        self.subjects, self.levels, self.deleted = {}, {}, {}
        self.faults = []  # (status, headers, body) to answer with first; None never answers
        self.requests = []
        self.authorization = None
        self.writing = self.most_writing = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def reprint(self, text):
        """Confluent writes aliases without their own namespace, and Karapace sorts keys."""
        schema = json.loads(text)
        if self.flavour == "confluent" and "aliases" in schema:
            schema["aliases"] = [alias.removeprefix(schema["namespace"] + ".") for alias in schema["aliases"]]
        return json.dumps(schema, sort_keys=self.flavour == "karapace")

    def answer(self, method, parts, body):
        name = parts[1] if len(parts) > 1 else None
        versions = self.subjects.get(name, {})
        match method, parts:
            case "GET", ["config"]:
                return 200, {"compatibilityLevel": "BACKWARD"}
            case "PUT", ["config", _]:
                self.levels[name] = body["compatibility"]
                return 200, body
            case "GET", ["config", _] if name in self.levels:
                return 200, {"compatibilityLevel": self.levels[name]}
            case "GET", ["config", _] if versions or self.flavour == "confluent":
                return 404, {"error_code": 40408, "message": "no level of its own"}
            case "POST", ["subjects", _, "versions"]:
                return self._register(name, self.reprint(body["schema"]))
            case "GET", ["subjects", _, "versions"] if versions:
                return 200, list(versions)
            case "GET", ["subjects", _, "versions", which] if versions:
                number = max(versions) if which == "latest" else int(which)
                return 200, {"subject": name, "version": number, "id": number, "schema": versions[number]}
            case "DELETE", ["subjects", _] if versions:
                self.deleted[name] = max(self.subjects.pop(name))
                return 200, list(versions)
            case "DELETE", ["subjects", _] if name in self.deleted:
                return 404, {"error_code": 40404, "message": "already soft-deleted"}
        return 404, {"error_code": 40401, "message": "no such subject"}

    def _register(self, name, text):
        self.writing += 1
        self.most_writing = max(self.most_writing, self.writing)
        time.sleep(0.005)
        versions = self.subjects.setdefault(name, {})
        if text not in versions.values():  # one that it has seen changes nothing
            versions[max(versions, default=self.deleted.get(name, 0)) + 1] = text
        self.writing -= 1
        return 200, {"id": 1}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        stub = self.server
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        stub.requests.append((self.command, self.path))
        if stub.faults:
            if (fault := stub.faults.pop(0)) is None:
                self.rfile.read(1)  # until the client gives up
                return
            status, headers, body = fault
        elif stub.authorization not in (None, self.headers.get("Authorization")):
            status, headers, body = 401, {}, {"error_code": 401, "message": "Unauthorized"}
        else:
            parts = [unquote(part) for part in self.path.strip("/").split("/")]
            (status, body), headers = stub.answer(self.command, parts, json.loads(sent or "null")), {}
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for key, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *arguments):
        pass
