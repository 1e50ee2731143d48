"""Real git repositories, and real git behind an https server on loopback."""

import os
import shutil
import subprocess
from base64 import b64encode

from tests import needs

TOKEN = "invented-read-token"
IDENTITY = ("-c", "user.name=Invented", "-c", "user.email=invented@studio.example")


def git(folder, *arguments, stdin=b"", **variables):
    if not shutil.which("git"):
        needs.lacking("git is missing: sudo apt-get install git")
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **variables}
    command = ["git", *IDENTITY, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True).stdout


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def commit(folder, files):
    git(write(folder, files), "init", "-b", "main")
    git(folder, "add", "--force", "--", *files)
    git(folder, "commit", "-m", "An invented change")
    return git(folder, "rev-parse", "HEAD").decode().strip()


def git_host(folder, *, is_private=False, knows_version_2=True):
    """Answers for /booking.git, to which /old.git has moved."""
    login = f"Basic {b64encode(f'x-access-token:{TOKEN}'.encode()).decode()}"

    def answer(request):
        if request.path.startswith("/old.git/"):
            return 301, {"Location": request.path.replace("old", "booking")}, b""
        if not request.path.startswith("/booking.git/"):
            return 404, {}, b""
        if is_private and request.headers["Authorization"] != login:
            return 401, {}, b""
        version = {"GIT_PROTOCOL": request.headers.get("Git-Protocol", "") if knows_version_2 else ""}
        if request.command == "POST":
            pack = git(folder, "upload-pack", "--stateless-rpc", ".", stdin=request.body, **version)
            return 200, {"Content-Type": "application/x-git-upload-pack-result"}, pack
        refs = git(folder, "upload-pack", "--stateless-rpc", "--advertise-refs", ".", **version)
        headers = {"Content-Type": "application/x-git-upload-pack-advertisement"}
        return 200, headers, b"001e# service=git-upload-pack\n0000" + refs

    return answer
