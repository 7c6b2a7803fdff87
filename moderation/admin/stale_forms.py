"""Forms that merge with edits made since they were opened. See `backends.web.snapshots`."""

from collections.abc import Callable, Iterable

from django import forms

from backends.web import snapshots


class SnapshotForm(forms.Form):
    snapshot = forms.CharField(required=False, widget=forms.HiddenInput)

    def merge_with(
        self,
        stored: snapshots.Values,
        shown: snapshots.Values,
        complaint: Callable[[Iterable[str]], str] = snapshots.complaint,
    ) -> None:
        """Call it from `clean`. `shown` stands in for the snapshot of a request that has none."""
        if self.errors:
            return
        snapshot = self.cleaned_data["snapshot"] or snapshots.take(shown)
        merged = snapshots.merge(snapshot, stored, self.cleaned_data)
        if merged.clashes:
            self.data = {**dict(self.data.items()), "snapshot": merged.snapshot}
            changes = (self._change(name, stored[name]) for name in merged.clashes)
            raise forms.ValidationError(complaint(changes))
        self.cleaned_data |= {name: stored[name] for name in merged.left_alone}

    def _change(self, name: str, value: object) -> str:
        shown = "none" if value in ("", None) else f"“{self.fields[name].prepare_value(value)}”"
        return f"{self[name].label.lower()} to {shown}"
