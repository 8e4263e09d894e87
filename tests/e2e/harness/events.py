"""Listening to keyspace notifications."""


def listen(server, classes):
    server.client()("CONFIG", "SET", "notify-keyspace-events", classes)
    listener = server.client()
    listener("PSUBSCRIBE", "__*")
    return listener


def heard(listener):
    """Returns the (channel, message) of all that has been published so far."""
    events, message = [], listener("PING")
    while message[0] != b"pong":
        events.append((message[2].decode("latin-1"), message[3].decode("latin-1")))
        message = listener.read()
    return events
