import pytest

AWKWARD = """\
90%: "<b>fire</b>" before "$x_1$"   # </script><img src=x>
70%: "$x_1$" before flood
80%: flood before "<b>fire</b>"
flood meets truce
P(infection) has shape "id"
ask flood before "$x_1$"
ask trend of P(infection)
require 99%: "<b>fire</b>" before "$x_1$"
"""
MEASURED = """\
"<b>fire</b>" = 10 ± 1
"$x_1$" - "<b>fire</b>" = 5 ± 1
"$x_1$" = 16 ± 1
"$x_1$" = 40 ± 2  # a slip
"""
CLASHING = '"<b>fire</b>" before "$x_1$"\n"$x_1$" before flood\nflood before "<b>fire</b>"\n'
MARKED = """\
<TimeML><TEXT>Prices <EVENT eid="e1">rose</EVENT> &lt;i&gt;sharply&lt;/i&gt;, then
<EVENT eid="e2">fell</EVENT>.</TEXT>
<MAKEINSTANCE eiid="ei1" eventID="e1"/><MAKEINSTANCE eiid="ei2" eventID="e2"/>
<TLINK lid="l1" eventInstanceID="ei1" relatedToEventInstance="ei2" relType="BEFORE"/></TimeML>
"""


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A folder of small models of every kind, whose names look like markup and mathematics."""
    folder = tmp_path_factory.mktemp("models")
    texts = {
        "awkward.when": AWKWARD,
        "measured.when": MEASURED,
        "clashing.when": CLASHING,
        "marked.tml": MARKED,
        "long.when": "".join(f"Çatal_{i} = {(37 * i) % 150} ± 1\n" for i in range(150)),
        "broken.when": "a befor b\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
