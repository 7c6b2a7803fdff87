from django.dispatch import Signal

# Send it in the transaction that starts or ends takedowns without calling `Takedown.save`, once
# `blocklist.find` will reflect them. `targets` is a list of `Target`, or None for "any address".
takedowns_changed = Signal()
