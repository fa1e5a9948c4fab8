import gzip
import io
import tarfile

import pytest

from quota_lint.model import limits

METADATA = b"{apiVersion: v2, name: db, version: 1.0.0}"


def archive(files, **headers):
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as members:
        for name, data in {"Chart.yaml": METADATA, **files}.items():
            member = tarfile.TarInfo(f"db/{name}")
            member.size, member.pax_headers = len(data), headers
            members.addfile(member, io.BytesIO(data))
    return gzip.compress(tar.getvalue())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (archive({}, comment="x" * 200_000), "larger than the limit"),
        (archive({"charts/_a": bytes(60_000), "charts/b.tgz": archive({"charts/_a": bytes(60_000)})}), "larger than"),
        (archive({"é\0": b""}), "outside the chart"),
        (archive({"templates\\..\\..\\x": b""}), "outside the chart"),
        (archive({})[:-12], "not a gzipped tar"),
    ],
    ids=["long header", "nested", "NUL in a name", "backslashes", "cut short"],
)
def test_a_bad_archive_is_refused(repo, monkeypatch, data, words):
    monkeypatch.setattr(limits, "CHART_BYTES", 100_000)
    repo.write({"app/charts/db.tgz": data})
    [gap] = repo.render().gaps
    assert words in gap.message
