"""Reads a program's widgets over AT-SPI.

It speaks D-Bus itself, because libatspi keeps a cache that goes stale and asks one question at a
time, each of which waits for a frame of a busy window.
"""

from dataclasses import dataclass, field

from gi.repository import Gio, GLib

from .waiting import PATIENCE, wait_for

ROOT = "/org/a11y/atspi/accessible/root"
REGISTRY = "org.a11y.atspi.Registry"
ACCESSIBLE = "org.a11y.atspi.Accessible"
PROPERTIES = "org.freedesktop.DBus.Properties"
DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
WINDOW_COORDINATES = 1
STATES = {"checked": 4, "focusable": 11, "focused": 12, "pressed": 20, "selected": 23, "sensitive": 24}


def spoken(name):
    """GTK's own buttons say their label twice, once with its mnemonic: "_Save Save"."""
    last = name[len(name) // 2 + 1 :]
    return last if "_" in name and name.replace("_", "", 1) == f"{last} {last}" else name


@dataclass
class Node:
    """A widget as it was when the tree was read; its methods ask afresh."""

    bus: "Bus" = field(repr=False)
    peer: str = field(repr=False)
    path: str = field(repr=False)
    parent: "Node | None" = field(default=None, repr=False)
    name: str = ""
    description: str = ""
    role: str = ""
    children: list = field(default_factory=list, repr=False)

    def call(self, interface, method, signature=None, *arguments):
        reply = self.bus.call(self.peer, self.path, interface, method, signature, *arguments)
        return reply[0] if reply else None

    def has_state(self, state):
        return bool(self.bus.with_state([self], state))

    def extents(self):
        """x, y, width and height inside its window."""
        return self.call("org.a11y.atspi.Component", "GetExtents", "(u)", WINDOW_COORDINATES) or (0, 0, 0, 0)

    def activate(self):
        self.call("org.a11y.atspi.Action", "DoAction", "(i)", 0)

    def text(self):
        return self.call("org.a11y.atspi.Text", "GetText", "(ii)", 0, -1)

    def value(self):
        return self.call(PROPERTIES, "Get", "(ss)", "org.a11y.atspi.Value", "CurrentValue")

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def popover(self):
        """The one that it is in, if any."""
        if self.parent is None or self.parent.name.endswith(("Popover", "PopoverMenu")):
            return self.parent
        return self.parent.popover

    @property
    def window(self):
        return self if self.parent.parent is None else self.parent.window


class Bus:
    def __init__(self, address):
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        self.connection = Gio.DBusConnection.new_for_address_sync(address, flags, None, None)
        wait_for(lambda: self.call(*DAEMON, "NameHasOwner", "(s)", REGISTRY)[0], "the AT-SPI registry")

    def call_all(self, calls):
        """Sends every call before it waits. One that fails, as for a widget that has gone, gives None."""
        replies = {}

        def finish(connection, result, index):
            try:
                replies[index] = connection.call_finish(result).unpack()
            except GLib.Error:
                replies[index] = None

        for index, (peer, path, interface, method, signature, *arguments) in enumerate(calls):
            parameters = GLib.Variant(signature, tuple(arguments)) if signature else None
            self.connection.call(
                peer, path, interface, method, parameters, None, 0, 1000 * PATIENCE, None, finish, index
            )
        while len(replies) < len(calls):
            GLib.MainContext.default().iteration(True)
        return [replies[index] for index in range(len(calls))]

    def call(self, *call):
        return self.call_all([call])[0]

    def with_state(self, nodes, state):
        replies = self.call_all([(node.peer, node.path, ACCESSIBLE, "GetState", None) for node in nodes])
        return [
            node
            for node, reply in zip(nodes, replies, strict=True)
            if reply and reply[0][0] >> STATES[state] & 1
        ]

    def ping(self, peer):
        return self.call(peer, ROOT, ACCESSIBLE, "GetRoleName", None) is not None

    def find_peer(self, pid):
        for peer, _ in self.call(REGISTRY, ROOT, ACCESSIBLE, "GetChildren", None)[0]:
            if self.call(*DAEMON, "GetConnectionUnixProcessID", "(s)", peer) == (pid,):
                return peer
        return None

    def read_tree(self, peer):
        root = Node(self, peer, ROOT)
        level = [root]
        while level:
            questions = [
                (ACCESSIBLE, "GetChildren", None),
                (ACCESSIBLE, "GetRoleName", None),
                (PROPERTIES, "Get", "(ss)", ACCESSIBLE, "Name"),
                (PROPERTIES, "Get", "(ss)", ACCESSIBLE, "Description"),
            ]
            replies = iter(self.call_all([(peer, node.path, *ask) for node in level for ask in questions]))
            for node in level:
                children, node.role, node.name, node.description = (
                    (next(replies) or [""])[0] for _ in questions
                )
                node.name = spoken(node.name)
                node.children = [Node(self, peer, path, node) for _, path in children]
            level = [child for node in level for child in node.children]
        return root
