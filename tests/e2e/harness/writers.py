"""Clients that write without a pause, and remember what was acknowledged."""

import contextlib
import itertools
import threading
import time

from .cluster import HOST, slot_of
from .poll import until
from .resp import Client, Error, encode


class Writers(contextlib.AbstractContextManager):
    """Each adds new members to the sets {tag}s in turn, wherever redirections lead.

    `replicas_of(port)` gives how many replicas must confirm a write there before it counts.
    """

    def __init__(self, ports, tags, count=3, replicas_of=lambda port: 0):
        self._ports, self._tags, self._replicas_of = ports, tags, replicas_of
        self.acknowledged = []
        self.refusals = []
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._write, args=[n]) for n in range(count)]
        for thread in self._threads:
            thread.start()

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def await_more(self, count=50):
        goal = len(self.acknowledged) + count
        until(lambda: len(self.acknowledged) >= goal, "more writes")

    def lost(self, sets):
        found = {key: set(members) for key, members in sets.items()}
        return [(key, name) for key, name in self.acknowledged if name not in found.get(key, ())]

    def _write(self, writer):
        clients, owners = {}, {}
        anyone = itertools.cycle(self._ports)
        for number, tag in enumerate(itertools.cycle(self._tags)):
            write, asked = (f"{{{tag}}}s".encode(), b"%d:%d" % (writer, number)), None
            while not self._stopping.is_set():
                port = asked or owners.get(slot_of(tag)) or next(anyone)
                reply = self._attempt(clients, port, write, asked)
                if not isinstance(reply, Error):
                    break
                code, *details = reply.split()
                place = int(details[1].split(":")[1]) if code in ("MOVED", "ASK") else None
                asked, owners[slot_of(tag)] = (place, port) if code == "ASK" else (None, place)
                if not place:
                    self.refusals.append(code)
                    time.sleep(0.02)
            if self._stopping.wait(0.001):
                break
        for client in clients.values():
            client.close()

    def _attempt(self, clients, port, write, asked):
        try:
            client = clients[port] = clients.get(port) or Client((HOST, port))
            if asked:
                client.ask("ASKING")
            client.write(encode("SADD", *write))
            reply = client.read()
            if isinstance(reply, Error):
                return reply
            needed = self._replicas_of(port)
            if not needed or client.ask("WAIT", needed, 100) == needed:
                self.acknowledged.append(write)
            return reply
        except OSError:
            if client := clients.pop(port, None):
                client.close()
            return Error("DISCONNECTED")
