"""The XMP that marks a picture as generated, and how the studio knows its own files."""

import re
from pathlib import Path

from core.images import read_xmp

COMPOSITE = "compositeWithTrainedAlgorithmicMedia"
MANIFEST_COLUMNS = (
    "file",
    "sku",
    "title",
    "style",
    "garment",
    "model",
    "width",
    "height",
    "made (UTC)",
    "flags",
    "result",
)
_CREATOR = "<xmp:CreatorTool>Try-On Studio</xmp:CreatorTool>"
_SYNTHETIC_PERSON = "<dc:subject><rdf:Bag><rdf:li>contains-synthetic-performer</rdf:li></rdf:Bag></dc:subject>"


def mark(key: str = "", source_type: str = COMPOSITE, synthetic_person: bool = False, result: str = "") -> bytes:
    """`key` is a digest of all that made the picture, by which a job that is run again knows its own files."""
    identity = f"<xmpMM:InstanceID>tryon:{key}</xmpMM:InstanceID>" if key else ""
    identity += f"<xmpMM:DocumentID>tryon:{result}</xmpMM:DocumentID>" if result else ""
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmpMM="http://ns.adobe.com/xap/1.0/mm/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/">
<Iptc4xmpExt:DigitalSourceType>http://cv.iptc.org/newscodes/digitalsourcetype/{source_type}</Iptc4xmpExt:DigitalSourceType>
{_CREATOR}{identity}{_SYNTHETIC_PERSON * synthetic_person}
</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>""".encode()


def key_of(path: Path) -> str | None:
    return _identity(path, b"InstanceID")


def result_of(path: Path) -> str | None:
    """The id of the result that an export's picture shows. Those of version 0.2 have only a key."""
    return _identity(path, b"DocumentID")


def is_marked_with(path: Path, key: str) -> bool:
    return key_of(path) == key


def is_exported(path: Path) -> bool:
    """Whether the studio wrote this picture or manifest. The IPTC term would not do: a generated model has one too."""
    if path.suffix.lower() != ".csv":
        xmp = read_xmp(path)
        return _CREATOR.encode() in xmp or b"InstanceID>tryon:" in xmp
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return tuple(re.findall(r"[\w ()]+", file.readline(200))) == MANIFEST_COLUMNS
    except OSError:
        return False


def _identity(path: Path, field: bytes) -> str | None:
    found = re.search(field + rb">tryon:([^<]*)<", read_xmp(path))
    return found[1].decode(errors="replace") if found else None
