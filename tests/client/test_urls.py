"""URLs, logins and keys as people give them, to the client and to the mirror."""

import ssl
import subprocess
from base64 import b64decode
from contextlib import closing

import orjson
import pytest
from typer.testing import CliRunner

from linkwise.cli.main import app
from linkwise.client import ApiError, Client, UnavailableError, transport
from linkwise.errors import InvalidInputError
from linkwise.mirror import connect_opensearch
from tests.support.listening import Handler, listening
from tests.support.processes import serving


class Recorder(Handler):
    """It notes each request's target as sent, and its login."""

    status = 200

    def answer(self, _):
        login = self.headers.get("authorization", "").removeprefix("Basic ")
        self.server.seen.append((self.requestline.split()[1].split("?")[0], b64decode(login)))
        self.send(self.status, {"Content-Type": "application/json"}, b"{}")


class Refuser(Recorder):
    status = 401


def ask_linkwise(url):
    with Client(url, retries=0) as client:
        client.request("GET", "/x")


def ask_opensearch(url):
    with closing(connect_opensearch(url)) as cluster:
        cluster.indices.get(index="x")


@pytest.mark.parametrize("ask", [ask_linkwise, ask_opensearch])
@pytest.mark.parametrize(
    ("url", "target", "login"),
    [
        ("http://HOST/", "/x", ""),
        ("HOST//", "/x", ""),
        (" HTTP://HOST\n", "/x", ""),
        ("http://HOST/#/review", "/x", ""),
        ("http://HOST/under/here/", "/under/here/x", ""),
        ("http://HOST/@me/", "/@me/x", ""),
        ("http://HOST/я я/", "/%D1%8F%20%D1%8F/x", ""),
        ("http://иван:пароль@HOST/", "/x", "иван:пароль"),
        ("http://me:%D1%8F%2F%23@HOST", "/x", "me:я/#"),
        ("http://me:p@ss:é@HOST", "/x", "me:p@ss:é"),
    ],
)
def test_a_url_is_read_as_it_was_meant(ask, url, target, login):
    with listening(Recorder) as server:
        server.seen = []
        ask(url.replace("HOST", f"127.0.0.1:{server.server_port}"))
    assert server.seen == [(target, login.encode())]


@pytest.mark.parametrize("connect", [Client, connect_opensearch])
@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("ftp://127.0.0.1", "neither http"),
        ("http://", "no host"),
        ("http://127.0.0.1:99999", "port"),
        ("http://127.0.0.1:0", "port"),
        ("http://me:secret", "port"),
        ("http://[::1", "not valid"),
        ("http://a..invalid", "not valid"),
        ("http://127.0.0.1/\udcff", "not valid"),
        ("http://127.0.0.1/?key=secret", "query"),
        ("http://me:1#secret@127.0.0.1", "%23"),
        ("http://me:secret/1@127.0.0.1", "%2F"),
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(connect, url, cause):
    with pytest.raises(InvalidInputError, match=cause) as refusal:
        connect(url)
    assert "secret" not in refusal.value.detail


@pytest.mark.parametrize(
    ("name", "value"),
    [("HTTPS_PROXY", "ftp://me:secret@127.0.0.1"), ("SSL_CERT_FILE", "/absent/ca.pem")],
)
def test_a_bad_setting_of_the_environment_is_named(monkeypatch, name, value):
    monkeypatch.delenv(name.lower(), raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInputError, match=name) as refusal:
        Client("https://linkwise.invalid")
    assert "secret" not in refusal.value.detail


class Echo(Handler):
    def answer(self, _):
        told = [self.path, self.headers["host"], self.headers["proxy-authorization"]]
        self.send(200, {}, orjson.dumps(told))


class Secure(Echo):
    def setup(self):
        self.request = self.server.context.wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self):
        super().finish()
        self.request.close()


class Tunnel(Secure):
    """A proxy that is its own destination."""

    def setup(self):
        self.server.asked = self.request.recv(4096)
        self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        super().setup()


@pytest.fixture
def remote(monkeypatch):
    """The client takes loopback for another machine, and the environment names no proxy."""
    monkeypatch.setattr(transport, "_LOOPBACK", set())
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return monkeypatch


def echo(url):
    with Client(url, retries=0) as client:
        return client.request("GET", "/x", collection=None, on=True, each=["é &", 2])


ASKED = "/x?on=true&each=%C3%A9%20%26&each=2"


def test_a_proxy_is_used_unless_the_host_is_excepted(remote):
    with listening(Echo) as proxy, listening(Echo) as service:
        host = f"127.0.0.1:{service.server_port}"
        remote.setenv("HTTP_PROXY", proxy.url.replace("//", "//me:pw@"))
        assert echo(f"{host}/in") == [f"http://{host}/in{ASKED}", host, "Basic bWU6cHc="]
        remote.setenv("NO_PROXY", "127.0.0.1")
        assert echo(host) == [ASKED, host, None]


@pytest.mark.parametrize("handler", [Secure, Tunnel])
def test_certificates_are_checked(remote, tmp_path, handler):
    pem, key = tmp_path / "own.pem", tmp_path / "own.key"
    words = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*words.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    with listening(handler) as server:
        server.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.context.load_cert_chain(pem, key)
        host = f"127.0.0.1:{server.server_port}"
        if handler is Tunnel:
            remote.setenv("HTTPS_PROXY", f"http://me:pw@{host}")
        with pytest.raises(UnavailableError, match="CERTIFICATE_VERIFY_FAILED"):
            echo(f"https://{host}")
        remote.setenv("SSL_CERT_FILE", str(pem))
        assert echo(f"https://{host}") == [ASKED, host, None]
        with pytest.raises(UnavailableError, match="mismatch"):
            echo(f"https://localhost:{server.server_port}")
    if handler is Tunnel:
        assert server.asked.startswith(b"CONNECT ") and b"Basic bWU6cHc=" in server.asked


def test_keys_and_the_mirrors_login(sqlite_settings):
    keyed = type(sqlite_settings)(**dict(sqlite_settings) | {"api_key": "owner"})
    with serving(keyed, "--no-worker") as service, listening(Refuser) as cluster:

        def mirror(user, password, key="owner\n"):
            cluster.seen = []
            login = {"OPENSEARCH_USERNAME": user, "OPENSEARCH_PASSWORD": password}
            words = ["mirror", f"{cluster.url}/", "--index", "x", "--url", f"{service.url}/"]
            return CliRunner().invoke(app, words, env=login | {"LINKWISE_API_KEY": key}).exception

        for password, sent in (("пароль", "пароль".encode()), ("é \n", "é ".encode())):
            assert mirror("me", password).detail.startswith("OpenSearch answered 401")
            assert cluster.seen == [("/x,x-*", b"me:" + sent)]
        assert "401" in mirror("me", "\udcff").detail and cluster.seen[0][1] == b"me:\xff"
        assert "needs a user name" in mirror(None, "пароль").detail
        assert "without a colon" in mirror("me:too", "пароль").detail
        assert "printable ASCII" in mirror("me", "пароль", key="ключ").detail
        with (
            Client(service.url.replace("//", "//me:too@"), key="owner") as client,
            pytest.raises(ApiError, match="sent in place of the key"),
        ):
            client.whoami()
