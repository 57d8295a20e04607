import os
import sys

import pytest

from iobie_py.cli.main import main


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(monkeypatch, capsys, caplog):
    """Run the command in this process, which is quicker. Gives what it printed."""

    def run(*arguments, status=0):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr("signal.signal", lambda *_: None)
            patch.setattr("os.environ", os.environ.copy())
            patch.setattr(sys, "argv", ["iobie", *map(str, arguments)])
            main()
        printed = capsys.readouterr()
        printed = printed._replace(err="".join(f"{m}\n" for m in caplog.messages) + printed.err)
        caplog.clear()
        assert ended.value.code == status, printed.err
        return printed

    return run
