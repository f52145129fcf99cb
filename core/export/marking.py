"""The XMP that marks a picture as generated."""

from pathlib import Path

from core.images import read_xmp

COMPOSITE = "compositeWithTrainedAlgorithmicMedia"
_SYNTHETIC_PERSON = "<dc:subject><rdf:Bag><rdf:li>contains-synthetic-performer</rdf:li></rdf:Bag></dc:subject>"


def mark(key: str = "", source_type: str = COMPOSITE, synthetic_person: bool = False) -> bytes:
    """`key` is a digest of all that made the picture, by which a job that is run again knows its own files."""
    identity = f"<xmpMM:InstanceID>tryon:{key}</xmpMM:InstanceID>" if key else ""
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmpMM="http://ns.adobe.com/xap/1.0/mm/">
<Iptc4xmpExt:DigitalSourceType>http://cv.iptc.org/newscodes/digitalsourcetype/{source_type}</Iptc4xmpExt:DigitalSourceType>
{identity}{_SYNTHETIC_PERSON * synthetic_person}
</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>""".encode()


def is_marked_with(path: Path, key: str) -> bool:
    return f">tryon:{key}<".encode() in read_xmp(path)
