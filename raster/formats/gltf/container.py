"""From the bytes of a .gltf or .glb file to its JSON and its binary chunk."""

import json
import re
import struct
from typing import Any
from urllib.parse import unquote

from raster._util.errors import RasterError
from raster.formats.gltf.entries import Entry
from raster.formats.report import Report, place, quoted
from raster.formats.text import ERRORS

GLB_HEADER, CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
DRACO = "KHR_draco_mesh_compression"
# Those that a file may require.
EXTENSIONS = {
    *(DRACO, "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_animation_pointer"),
    *("KHR_texture_transform", "EXT_texture_webp", "KHR_materials_unlit", "KHR_materials_emissive_strength"),
    *("KHR_materials_pbrSpecularGlossiness", "KHR_materials_transmission", "KHR_materials_ior"),
    # These leave the model as it is: lights are the scene's, and no variant is chosen.
    *("KHR_lights_punctual", "KHR_materials_variants", "KHR_xmp_json_ld"),
}


def unpacked(data: bytes, report: Report) -> tuple[Entry, memoryview | None]:
    """The root object of a version that can be read, and a GLB's binary chunk."""
    text, binary = _chunks(memoryview(data), report.model) if data.startswith(b"glTF") else (data, None)
    root = Entry(_parsed(text, report), report.model)
    _check_version(root.entry("asset"))
    if lacking := [name for name in root.texts("extensionsRequired") if name not in EXTENSIONS]:
        names = ", ".join(map(quoted, lacking[:10]))
        raise root.error(f"lists {names}, which cannot be read: export the model without that", "extensionsRequired")
    return root, binary


def is_embedded(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def file_names(uri: str) -> list[str]:
    """Not every exporter escapes its names."""
    return [uri, unquote(uri)]


def _chunks(data: memoryview, file: str) -> tuple[bytes, memoryview | None]:
    start = GLB_HEADER.size + CHUNK_HEADER.size
    if len(data) < start:
        raise RasterError(f"{place(file)} is cut short: it ends inside the GLB header")
    if (version := GLB_HEADER.unpack_from(data)[1]) != 2:
        raise RasterError(f"{place(file)} is a GLB of version {version}, and only glTF 2 can be read")
    length, kind = CHUNK_HEADER.unpack_from(data, GLB_HEADER.size)
    if kind != b"JSON":
        raise RasterError(f"{place(file)}: the first chunk is not JSON")
    text, rest = data[start : start + length], data[start + length :]
    if len(text) < length:
        raise RasterError(f"{place(file)} is cut short: its JSON has {len(text):,} of {length:,} bytes")
    length, kind = CHUNK_HEADER.unpack_from(rest) if len(rest) >= CHUNK_HEADER.size else (0, b"")
    # Chunks of other kinds may follow, and some exporters pad with zeros where spaces are due.
    return bytes(text).rstrip(b"\0"), rest[CHUNK_HEADER.size :][:length] if kind == b"BIN\0" else None


def _parsed(text: bytes, report: Report) -> dict[str, Any]:
    def mentioned(fields: dict[str, Any]) -> dict[str, Any]:
        """A file is an input wherever it is named, and whether or not the rest can be read."""
        if isinstance(uri := fields.get("uri"), str) and not is_embedded(uri):
            report.mention(file_names(uri))
        return fields

    file = report.model
    try:
        decoded = text.decode(json.detect_encoding(text), ERRORS)
        may_name_files = '"uri"' in decoded or "\\" in decoded  # most GLB files do not, and the hook is slow
        root = json.loads(decoded, object_hook=mentioned if may_name_files else None)
    except json.JSONDecodeError as error:
        ended = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON is cut short" if ended else f"the text at column {error.colno} is not JSON"
        raise RasterError(f"{place(file, error.lineno)}: {cause}") from None
    except UnicodeDecodeError:
        raise RasterError(f"{place(file)} is neither JSON nor a GLB file") from None
    except ValueError:
        raise RasterError(f"{place(file)}: the JSON holds a number of thousands of digits") from None
    except RecursionError:
        raise RasterError(f"{place(file)}: the JSON is nested too deeply") from None
    if not isinstance(root, dict):
        raise RasterError(f"{place(file)} is not glTF: its JSON is not an object")
    return root


def _check_version(asset: Entry) -> None:
    """A later 2.x can be read as 2.0, unless its `minVersion` says otherwise."""
    if not re.match(r"2(\.|$)", version := asset.text("version")):
        raise asset.error(f"is {quoted(version)}, which is not glTF 2, the only version that can be read", "version")
    if not re.fullmatch(r"1\.\d+|2(\.0+)*", least := asset.text("minVersion", "2.0")):
        raise asset.error(f"asks for glTF {quoted(least)}, and only 2.0 can be read", "minVersion")
