import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from analysis import sources
from analysis.cli import main
from analysis.core.errors import DataUnavailable, GazeError
from analysis.sources import PublicFile, fetch, source
from analysis.study.annotation import default_lexicon

CONTENT = b"word\tffd\n" * 500
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        is_busy = self.path == "/busy" or (self.path == "/late" and self.server.requests < 3)
        self.send_response(429 if is_busy else 404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:100], "/wrong": CONTENT.upper()}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path, monkeypatch):
    monkeypatch.setenv("GAZE_ANALYSIS_DATA", str(tmp_path / "downloads"))
    monkeypatch.setenv("GAZE_ANALYSIS_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sources._transfer.retry, "sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield lambda path: PublicFile(
            "corpus/a.csv", f"http://127.0.0.1:{server.server_port}/{path}", CHECKSUM
        )
        server.shutdown()


def test_a_good_file_is_downloaded_once(served):
    assert fetch(served("good")).read_bytes() == CONTENT
    assert fetch(served("absent")).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("path", "kind", "message"),
    [
        ("wrong", GazeError, "checksum"),
        ("cut", DataUnavailable, "was cut off.*--mirror"),
        ("absent", DataUnavailable, "does not offer this file .HTTP 404.*--mirror"),
        ("busy", DataUnavailable, "HTTP 429.*again later"),
    ],
)
def test_a_bad_download_is_named_and_not_kept(served, tmp_path, path, kind, message):
    with pytest.raises(GazeError, match=message) as raised:
        fetch(served(path))
    assert raised.type is kind
    assert not [file for file in tmp_path.rglob("*") if file.is_file()]


def test_a_busy_server_is_asked_again_and_the_file_gets_the_usual_mode(served, tmp_path):
    path = fetch(served("late"))
    assert path.read_bytes() == CONTENT
    (tmp_path / "usual").touch()
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_folder_that_cannot_be_written_is_named(served, tmp_path):
    (tmp_path / "downloads").touch()
    with pytest.raises(GazeError, match=r"cannot be saved in .*GAZE_ANALYSIS_DATA"):
        fetch(served("good"))


def test_annotate_looks_for_its_word_list_in_the_mirror(served, tmp_path, capsys):
    default_lexicon.cache_clear()
    damaged = tmp_path / "copies" / "lexicons" / "Cifu-v1.txt"
    damaged.parent.mkdir(parents=True)
    damaged.touch()
    (tmp_path / "text.txt").write_text("我哋", encoding="utf-8")
    flags = ["--language", "yue", "--mirror", tmp_path / "copies", "-o", tmp_path / "out.csv"]
    assert main(list(map(str, ["annotate", tmp_path / "text.txt", *flags]))) == 2
    assert f"{damaged} is damaged" in capsys.readouterr().err


def test_the_mirror_is_used_and_checked(served, tmp_path):
    copy = tmp_path / "mirror" / "corpus" / "a.csv"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(CONTENT)
    assert fetch(served("absent")) == copy
    copy.write_bytes(CONTENT[1:])
    with pytest.raises(GazeError, match="is damaged"):
        fetch(served("good"))


def test_registered_files_are_pinned_to_a_commit():
    url = source("mcfix/features/simp_NR_first.csv").url
    assert url.startswith("https://raw.githubusercontent.com/CN-Eyetk/MCFIX/b4801f97")
