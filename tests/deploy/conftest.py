import pytest


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty folder that is the current one, and so the boundary."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PRE_COMMIT", raising=False)
    return tmp_path


@pytest.fixture
def outcome(cli):
    """The rules that fail, and the state of each namespace with a quota."""

    def run(files, *arguments, **options):
        report = cli("--format", "json", *arguments, files=files, **options).json
        rules = sorted(each["rule"] for each in report["findings"] if each["severity"] != "note")
        return rules, " ".join(row["state"] for row in report["coverage"])

    return run


@pytest.fixture
def roles(cli):
    def run(files):
        listed = cli("coverage", "--files", "--format", "json", files=files).json["files"]
        return {each["path"]: (each["role"], each["reason"]) for each in listed}

    return run
