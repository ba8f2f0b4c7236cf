"""Finding and downloading a set's files. Every address here is that of the test's own server."""

import gzip
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from dimlab import InputError
from dimlab.reading import download
from dimlab.reading.locate import SetFile, digest_of

TABLE = np.array([[1, 2], [3, 0]])
PACKED = gzip.compress(b"1 2\n3 0\n")
NAME = "toy/table.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        status, body, unsent = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + unsent))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = 0, (200, PACKED, 0)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def file(server, tmp_path, monkeypatch):
    monkeypatch.setenv("DIMLAB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("DIMLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("DIMLAB_OFFLINE")
    url = f"http://127.0.0.1:{server.server_port}/table.gz"
    return SetFile((NAME,), lambda path: [np.loadtxt(path)], digest_of([TABLE]), "its makers", url)


def put(path, content):
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    return path


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once_into_the_cache(file, server, tmp_path, capsys):
    for _ in range(2):
        np.testing.assert_array_equal(file.read().content, [TABLE])
    assert (server.requests, files_in(tmp_path)) == (1, [tmp_path / "cache" / NAME])
    out, err = capsys.readouterr()
    assert not out
    assert file.url in err
    assert "100%" in err


def test_the_data_folder_comes_before_the_cache_and_may_be_packed_differently(file, server, tmp_path):
    put(tmp_path / "cache" / NAME, PACKED)
    own = put(tmp_path / "data" / NAME, gzip.compress(b"1.000  2.000\r\n3.000 -0.000\r\n"))
    assert (file.read().path, server.requests) == (own, 0)


@pytest.mark.parametrize(
    "reply",
    [(404, b"", 0), (200, PACKED, 5), (200, b"<html>Moved</html>", 0), (200, gzip.compress(b"1 2\n3 1"), 0)],
    ids=["missing", "cut short", "a web page", "another value"],
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(file, server, tmp_path, reply):
    server.reply = reply
    with pytest.raises(InputError, match=r"download .* failed.*its makers"):
        file.read()
    assert files_in(tmp_path) == []
    server.reply = (200, PACKED, 0)
    assert file.read().path.read_bytes() == PACKED


def test_ctrl_c_leaves_nothing(file, tmp_path):
    def interrupt(path):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replace(file, decode=interrupt).read()
    assert files_in(tmp_path) == []


def test_an_oversized_download_is_stopped(file, server, monkeypatch):
    monkeypatch.setattr(download, "LARGEST", 1000)
    server.reply = (200, bytes(70_000), 0)
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        file.read()


def test_a_cache_that_cannot_be_written_is_named(file, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(InputError, match=r"failed.*cache.*DIMLAB_DATA"):
        file.read()


def test_a_damaged_copy_is_named_and_kept(file, server, tmp_path):
    own = put(tmp_path / "data" / NAME, PACKED[:-9])
    with pytest.raises(InputError, match=r"table\.gz is not an intact copy"):
        file.read()
    assert (own.read_bytes(), server.requests) == (PACKED[:-9], 0)


@pytest.mark.parametrize("offline", [False, True])
def test_without_a_download_the_message_says_where_to_get_it_and_where_to_put_it(
    file, server, tmp_path, monkeypatch, offline
):
    monkeypatch.setenv("DIMLAB_OFFLINE", str(int(offline)))
    with pytest.raises(InputError, match="Get it from its makers") as error:
        (file if offline else replace(file, url=None)).read()
    assert str(tmp_path / "data" / NAME) in str(error.value)
    assert server.requests == 0
