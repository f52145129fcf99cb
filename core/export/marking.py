"""The XMP that marks a picture as generated, and how the studio knows its own files."""

import re
from collections.abc import Iterable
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


def mark(
    key: str = "", source_type: str = COMPOSITE, synthetic_person: bool = False, origins: Iterable[str] = ()
) -> bytes:
    """`key` is a digest of all that made the picture, by which a job that is run again knows its own files.

    `origins` stand for its result and its pair, by which a later export knows whose picture it is.
    """
    fields = zip(("InstanceID", "DocumentID", "OriginalDocumentID"), (key, *origins), strict=False)
    identity = "".join(f"<xmpMM:{name}>tryon:{value}</xmpMM:{name}>" for name, value in fields if value)
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmpMM="http://ns.adobe.com/xap/1.0/mm/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/">
<Iptc4xmpExt:DigitalSourceType>http://cv.iptc.org/newscodes/digitalsourcetype/{source_type}</Iptc4xmpExt:DigitalSourceType>
{_CREATOR}{identity}{_SYNTHETIC_PERSON * synthetic_person}
</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>""".encode()


def identities_of(path: Path) -> list[str]:
    """Its key and then its origins, which pictures from version 0.2 lack."""
    return [found.decode(errors="replace") for found in re.findall(rb"ID>tryon:([^<]*)<", read_xmp(path))]


def key_of(path: Path) -> str | None:
    return next(iter(identities_of(path)), None)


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
