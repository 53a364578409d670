"""How an answer appears in a notebook."""


class Displayed:
    """The one place that reaches up to the report layer, and only when a notebook asks."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from whenabouts.report.page.notebook import notebook_html

        return notebook_html(self)
