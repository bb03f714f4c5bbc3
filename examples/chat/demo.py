"""Pinned conversations stay put while a server is added, drained, starved of RAM and killed."""

import argparse
import collections
import signal
import sys
from dataclasses import dataclass, field
from pathlib import Path

from cluster import Cluster, call

NEWCOMERS = 20


@dataclass
class Conversation:
    """A browser tab, which sends back the cookie it was last given."""

    path: str
    cookie: str = ""
    server: str = ""
    backups: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    intact: bool = True

    def talk(self, port: int) -> None:
        self.said.append(f"message {len(self.said) + 1}")
        reply, headers = call(port, "POST", self.path, self.said[-1], self.cookie)
        self.cookie = headers["Set-Cookie"].split(";")[0]
        self.server, self.backups = reply["server"], reply["backups"]
        self.intact = reply["messages"] == self.said


def show(cluster: Cluster, conversations: list[Conversation], heading: str) -> None:
    """Every conversation sends a message, and some new ones begin."""
    homes = [each.server for each in conversations]
    new = [Conversation(f"/chat/{len(conversations) + number}") for number in range(NEWCOMERS)]
    conversations += new
    for each in conversations:
        each.talk(cluster.port)

    moves = collections.Counter(home for home, each in zip(homes, conversations)
                                if each.server != home)
    print(f"\n{heading}\n  server  stayed  left  new  backup for")
    for name in cluster.servers:
        arrivals = sum(each.server == name for each in new)
        copies = sum(name in each.backups for each in conversations)
        print(f"  {name:6}  {homes.count(name) - moves[name]:6}  {moves[name]:4}  {arrivals:3}"
              f"  {copies:10}")
    intact = sum(each.intact for each in conversations)
    print(f"  {intact} of {len(conversations)} conversations have every message.", flush=True)


def tell_story(cluster: Cluster) -> None:
    conversations: list[Conversation] = []
    cluster.start(["ash", "birch", "cedar", "elm", "oak"])
    show(cluster, conversations, "Five servers. Each conversation is pinned where it begins.")

    cluster.add_server("fir")
    cluster.wait_for_ring()
    show(cluster, conversations, "fir is added. It takes only new conversations.")

    cluster.rondo("node", "set", "chat", "ash", "--state", "draining")
    cluster.wait_for_ring()
    show(cluster, conversations, "ash is drained. It keeps what it has, and takes nothing new.")

    call(cluster.ports["birch"], "PUT", "/health", '{"free_mb": 100}')
    backed_up = next(each for each in conversations if "birch" in each.backups)
    cluster.wait_for_nginx("a probe of birch", lambda: "birch" not in call(
        cluster.port, "GET", backed_up.path, cookie=backed_up.cookie)[0]["backups"])
    show(cluster, conversations, "birch runs short of RAM. It keeps its own, and backs up no more.")

    cluster.servers["cedar"].kill()
    cluster.servers["cedar"].wait()
    show(cluster, conversations, "cedar is killed. Only its conversations move, each to a backup.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with the command and the nginx module")
    parser.add_argument("--stay", action="store_true", help="keep running until Ctrl-C")
    arguments = parser.parse_args()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
    with Cluster(arguments.build.resolve()) as cluster:
        tell_story(cluster)
        if arguments.stay:
            print(f"\nStill running, until Ctrl-C. Try:\n"
                  f"  curl -i -d hello http://127.0.0.1:{cluster.port}/chat/mine\n"
                  f"  {cluster.build}/rondo node list chat --store {cluster.folder}/store",
                  flush=True)
            signal.pause()


if __name__ == "__main__":
    main()
