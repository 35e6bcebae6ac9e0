"""Lets Schemathesis call every route of a real server, and fails on any 5xx."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

# These would end the token that the run uses, or make the server call an address of the fuzzer's.
LEFT_OUT = ["sign_out", "delete_your_account_and_all_that_it_owns", "try_a_model_out"]
LEFT_OUT += ["change_the_settings"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--examples", type=int, default=10, help="for each route")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        env = {
            **os.environ,
            "LAZARET_HOME": home,
            "LAZARET_ENCODERS": "off",
            "LAZARET_WEB__ENABLED": "false",
            "LAZARET_SERVER__LOG": "error",
            "LAZARET_SERVER__SIGN_INS_A_MINUTE": "100000",
        }
        if server_url := os.environ.get("TEST_POSTGRES_URL"):
            env["LAZARET_DATABASE_URL"] = f"{server_url}/postgres"

        def lazaret(*arguments: str, typed: str = "") -> str:
            command = [args.binary, *arguments]
            return subprocess.check_output(command, env=env, input=typed, text=True).strip()

        lazaret("user", "add", "ada@example.com", "--password-stdin", typed="amber ferry lantern")
        authorization = f"Bearer {lazaret('token', 'create', 'ada@example.com')}"
        serve = [args.binary, "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                url = server.stdout.readline().split()[-1]
                add_something_to_find(url, authorization)
                fuzz = ["schemathesis", "run", f"{url}openapi.json", "--seed=1"]
                fuzz += ["--checks=not_a_server_error", f"--max-examples={args.examples}"]
                fuzz += ["--phases=coverage,fuzzing", "--suppress-health-check=all"]
                fuzz += ["--warnings=off", f"--header=Authorization: {authorization}"]
                fuzz += [f"--exclude-operation-id={operation}" for operation in LEFT_OUT]
                return subprocess.call(fuzz, cwd=home)
            finally:
                server.terminate()


def add_something_to_find(url: str, authorization: str) -> None:
    """Schemathesis reuses the ids that it sees in replies."""

    def post(path: str, body: bytes) -> str:
        headers = {"Authorization": authorization, "Content-Type": "application/json"}
        request = urllib.request.Request(f"{url}api/v1/{path}", body, headers)
        with urllib.request.urlopen(request) as reply:
            return str(json.load(reply)["id"])

    collection = post("collections", b'{"name": "Reports"}')
    post(f"collections/{collection}/uploads?name=sales.csv", b"item,cost\nrope,5\n")
    post("chats", b"{}")


if __name__ == "__main__":
    sys.exit(main())
