import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a file, byte for byte, under a fresh working directory."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def save(name, data=b"Ada left."):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return name

    return save


@pytest.fixture
def samples(save):
    """Copies of the samples in the working directory, and a function that edits one."""
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)

    def edit(name, old, new):
        data = Path(name).read_bytes()
        assert old.encode() in data
        return save(name, data.replace(old.encode(), new.encode()))

    return edit


@pytest.fixture(scope="session")
def shown():
    """A document's mentions as (words, type, entity), and its relations as (words, type, words)."""

    def shown(document):
        words = [document.text[m.start : m.end] for m in document.mentions]
        return (
            [(text, m.type, m.entity) for text, m in zip(words, document.mentions, strict=True)],
            [(words[r.mentions[0]], r.type, words[r.mentions[1]]) for r in document.relations],
        )

    return shown


@pytest.fixture(scope="session")
def pdf_of():
    """Makes a PDF from pages of (height, text) lines."""

    def pdf_of(*pages):
        objects = [
            "<< /Type /Catalog /Pages 2 0 R >>",
            f"<< /Type /Pages /Count {len(pages)} /Kids ["
            + " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
            + "] >>",
            "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
            "<< /Title (A move) /CreationDate (D:20240506120000Z) >>",
        ]
        for lines in pages:
            content = "\n".join(f"BT /F 12 Tf 72 {y} Td ({text}) Tj ET" for y, text in lines)
            objects += [
                f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
                f"/Contents {len(objects) + 2} 0 R /Resources << /Font << /F 3 0 R >> >> >>",
                f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
            ]
        body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, content in enumerate(objects, start=1):
            table += f"{len(body):010} 00000 n \n"
            body += f"{number} 0 obj\n{content}\nendobj\n"
        trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R >>\n"
        return f"{body}{table}{trailer}startxref\n{len(body)}\n%%EOF\n".encode("cp1252")

    return pdf_of
