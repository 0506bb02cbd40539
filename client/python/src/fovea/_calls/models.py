from typing import Any

from .._api import find_rpc
from .._from_proto import from_proto
from .._tables.rows import Rows
from .._to_proto import with_fields
from .._transport.call import Call
from ..errors import InvalidArgumentError
from ..messages import Model, ModelDetails, ModelVersion
from .base import Calls, Reference, guard

_PAGE_SIZE = 1000
_CHUNK_BYTES = 1 << 20


class ModelCalls(Calls):
    """Each write takes the model's `etag` as last read, against lost updates, and a `request_id` against repeats."""

    def list_models(self) -> list[Model]:
        return list(self._all_pages("ModelService/ListModels", "models"))

    def get_model(self, reference: Reference) -> ModelDetails:
        details: ModelDetails = from_proto(self._ask("ModelService/GetModel", reference=reference))
        return details

    def list_versions(self, name: str) -> Rows[ModelVersion]:
        """The oldest first."""
        return self._all_pages("ModelService/ListVersions", "versions", name=name)

    def set_alias(
        self, name: str, alias: str, version: int, *, etag: str | None = None, request_id: str | None = None
    ) -> str:
        """Makes or moves an alias, such as "default". Returns the model's new etag."""
        writing = guard(etag, request_id)
        return str(self._ask("ModelService/SetAlias", name=name, alias=alias, version=version, guard=writing).etag)

    def remove_alias(self, name: str, alias: str, *, etag: str | None = None, request_id: str | None = None) -> str:
        return str(self._ask("ModelService/RemoveAlias", name=name, alias=alias, guard=guard(etag, request_id)).etag)

    def delete_model(
        self,
        name: str,
        *,
        version: int | None = None,
        all_versions: bool = False,
        etag: str | None = None,
        request_id: str | None = None,
    ) -> str:
        """Deletes one version, or all of them with the aliases. Returns the etag of what is left."""
        if (version is not None) == all_versions:
            raise InvalidArgumentError("give either a version or all_versions=True")
        scope = {"all_versions": True} if all_versions else {"version": version}
        return str(self._ask("ModelService/DeleteModel", name=name, guard=guard(etag, request_id), **scope).etag)

    def export_model(self, reference: Reference) -> bytes:
        """The content of a file for import_model() or `fovea models import`."""
        rpc = find_rpc("ModelService/ExportModel")
        request = with_fields(rpc.request(), reference=reference).SerializeToString()

        def attempt() -> bytes:
            with Call(self._connection, rpc) as call:
                call.send(request)
                call.finish_sending()
                return b"".join(response.chunk for response in iter(call.receive, None))

        return self._connection.retrying(attempt)

    def import_model(
        self,
        exported: bytes,
        *,
        name: str,
        keep_default: bool = False,
        etag: str | None = None,
        request_id: str | None = None,
    ) -> ModelVersion:
        """Adds a version, which becomes the default unless `keep_default`."""
        if not isinstance(exported, bytes | bytearray):
            raise InvalidArgumentError("import_model takes the bytes of an exported file, as Path.read_bytes() gives")
        rpc = find_rpc("ModelService/ImportModel")
        opening = {"name": name, "keep_default": keep_default, "guard": guard(etag, request_id)}

        def attempt() -> ModelVersion:
            with Call(self._connection, rpc) as call:
                call.send(with_fields(rpc.request(), open=opening).SerializeToString())
                for start in range(0, len(exported), _CHUNK_BYTES):
                    call.send(rpc.request(chunk=bytes(exported[start : start + _CHUNK_BYTES])).SerializeToString())
                call.send(rpc.request(commit={}).SerializeToString())
                call.finish_sending()
                version: ModelVersion = from_proto(call.expect().version)
                call.end()
                return version

        return self._connection.retrying(attempt)

    def _all_pages(self, rpc_name: str, field: str, **fields: object) -> Rows[Any]:
        pages, token = [], None
        while token != "":
            page = self._ask(rpc_name, page_size=_PAGE_SIZE, page_token=token, **fields)
            pages.append((page.SerializeToString(), len(getattr(page, field))))
            token = page.next_page_token
        return Rows(pages, page.DESCRIPTOR.name, field)
