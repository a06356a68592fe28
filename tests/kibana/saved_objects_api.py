"""A stand-in for the saved-objects API, on a real socket. It keeps the rules of both products' routes:

- an import with a conflict creates nothing, and still answers 200;
- Kibana's ids are unique across spaces, so a second space gets new ids and remembers the old as `originId`;
- a space that does not exist is written to all the same, and an unknown tenant stands for the global one;
- the Dev Tools console relays a request to `cluster`. Kibana answers 200 whatever the cluster's status was.
"""

import contextlib
import json
import re
import uuid
from collections import defaultdict
from email import message_from_bytes
from urllib.parse import parse_qsl

from tests.support.http import call
from tests.support.standin import reply, stand_in


class SavedObjectsApi:
    def __init__(self, xsrf="kbn-xsrf", base_path="", cluster=None):
        self.xsrf, self.base_path, self.cluster = xsrf, base_path, cluster
        self.objects = defaultdict(dict)  # by space or tenant, then by id
        self.spaces = {"default", "newsroom"}
        self.tenants = {"analysts": True, "auditors": False}  # whether one may write
        self.authorization = None
        self.unsupported = set()

    def answer(self, request):
        status, body = self._route(request.method, request.target, request.headers, request.body)
        return reply(status, "\n".join(map(json.dumps, body)).encode() if isinstance(body, list) else body)

    def _route(self, method, path, headers, body):
        if self.authorization and headers["Authorization"] != self.authorization:
            return 401, {"message": "Unauthorized"}
        route = re.fullmatch(rf"{self.base_path}(?:/s/([^/]+))?/api/([^?]*)\??(.*)", path)
        space, api, query = route.groups() if route else (None, None, None)
        if method == "POST" and self.xsrf not in headers:
            return 400, {"message": f"Request must contain a {self.xsrf} header."}
        tenant = headers["securitytenant"]
        place = space or (tenant if tenant in self.tenants else "default")
        if api == "console/proxy" and self.cluster:
            return self._relay(dict(parse_qsl(query)), headers, body)
        overwrite = query == "overwrite=true"
        if api == "saved_objects/_export":
            return 200, self._export(place, json.loads(body))
        if api == "saved_objects/_import":
            [file] = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + body).get_payload()
            assert file.get_param("name", header="Content-Disposition") == "file"
            assert file.get_filename().endswith(".ndjson")
            return 200, self._import(
                place, list(map(json.loads, file.get_payload(decode=True).splitlines())), overwrite
            )
        if api == "v1/auth/authinfo":
            return 200, {"tenants": self.tenants}
        if api in (f"spaces/space/{name}" for name in self.spaces):
            return 200, {}
        return 404, {"message": "Not Found"}

    def _relay(self, request, headers, body):
        is_kibana = self.xsrf == "kbn-xsrf"
        if is_kibana and "x-elastic-internal-origin" not in headers:
            return 400, {"message": "exists but is not available with the current configuration"}
        path = request["path"] + ("" if is_kibana or "?pretty" in request["path"] else "?pretty=true")
        relayed = call(self.cluster, request["method"], f"/{path}", json.loads(body) if body else None)
        return 200 if is_kibana else relayed.status, relayed.json

    def _export(self, place, request):
        assert request["excludeExportDetails"]
        held = self.objects[place]
        if "objects" in request:
            return [held[wanted["id"]] for wanted in request["objects"]]
        return [saved for saved in held.values() if saved["type"] == request["type"]]

    def _import(self, place, objects, overwrite):
        held = self.objects[place]
        origins = {saved.get("originId", id): id for id, saved in held.items()}
        elsewhere = {id for other, ids in self.objects.items() if other != place for id in ids}
        errors, results, created = [], [], {}
        for saved in objects:
            id, outcome = saved["id"], {"type": saved["type"], "id": saved["id"], "meta": {}}
            stored = origins.get(id) or (str(uuid.uuid4()) if id in elsewhere else id)
            moved = {"destinationId": stored} if stored != id else {}
            if saved["type"] in self.unsupported:
                errors.append(outcome | {"error": {"type": "unsupported_type"}})
            elif stored in held and not overwrite:
                errors.append(outcome | {"error": {"type": "conflict", **moved}})
            else:
                results.append(outcome | moved)
                created[stored] = saved | {"id": stored, "originId": id}
        if not any(failed["error"]["type"] == "conflict" for failed in errors):
            held.update(created)
        lists = {name: items for name, items in (("successResults", results), ("errors", errors)) if items}
        return {"success": not errors, "successCount": len(results), **lists}


@contextlib.contextmanager
def running(tls=None, **settings):
    api = SavedObjectsApi(**settings)
    with stand_in(api.answer, tls=tls) as server:
        api.url = server.url + api.base_path
        yield api
