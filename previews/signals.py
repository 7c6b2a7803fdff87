"""What happens to cards, for the packages above this one."""

from django.dispatch import Signal

# Sent with `card` before and after its row is given a result. `publishing` is not sent for a
# card's first result, which keeps a new card's cost down.
publishing = Signal()
published = Signal()

# Sent with `card` when its redirects may have changed, before anybody is woken for it.
redirected = Signal()

# Sent with `account`, `ref` and `cards`, which maps each link of the message to its `PendingCard`.
message_named = Signal()

# Sent with `target` and `card_keys` before an erasure deletes anything.
erasure_started = Signal()
