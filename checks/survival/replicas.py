"""Two replicas and a worker behind nginx. Each is killed in turn under load, and started again."""

import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crowd import Crowd
from rig import Caller, Process, arguments, free_port, installation, require, until

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    log_format upstreams '$upstream_addr $status';
    access_log access.log upstreams;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    upstream lazaret {{
        server 127.0.0.1:{0} fail_timeout=1s;
        server 127.0.0.1:{1} fail_timeout=1s;
    }}
    server {{
        listen 127.0.0.1:{2};
        location / {{
            proxy_pass http://lazaret;
            proxy_http_version 1.1;
            proxy_request_buffering off;
            proxy_set_header Host $host;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }}
    }}
}}
"""


@contextmanager
def nginx(folder: Path, replicas: list[int]) -> Iterator[int]:
    port = free_port()
    (folder / "nginx.conf").write_text(NGINX.format(*replicas, port))
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    command = [program, "-p", str(folder), "-c", "nginx.conf", "-e", "nginx.log"]
    with subprocess.Popen(command) as process:
        try:
            until(lambda: Caller(port, "").call("me").status == 401, "nginx")
            yield port
        finally:
            process.terminate()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--kills", type=int, default=3)
    args = parser.parse_args()
    dice = random.Random(args.seed)
    with installation(args, server__trusted_proxies="127.0.0.1") as site:
        site.model.seconds_a_word = 0.05
        # One replica takes jobs too, so that they go on while the worker is away.
        commands = [("serve",), ("serve", "--no-jobs"), ("worker",)]
        ports = [free_port(), free_port(), 0]

        def start(number: int) -> None:
            if site.postgres:
                # As on machines of their own, they share only the database, storage and key.
                site.settings["home"] = str(site.folder / f"home{number}")
            running[number] = site.start(*commands[number], port=ports[number])

        running: dict[int, Process] = {}
        for number in range(3):
            start(number)
        with nginx(site.folder, ports[:2]) as port:
            with Crowd(site, port, dice) as crowd:
                for kill in range(args.kills):
                    crowd.await_progress()
                    time.sleep(dice.random())
                    running[kill % 3].kill()
                    crowd.await_progress()
                    start(kill % 3)
                crowd.await_progress()
            outcome = crowd.require_nothing_lost(may_meet={0, 502})
        served = (site.folder / "access.log").read_text()
        require(all(f":{port} 202" in served for port in ports[:2]), "one replica took no upload")
        print(f"After {args.kills} kills, {outcome}")


if __name__ == "__main__":
    main()
