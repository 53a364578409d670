"""What annotation schemes call the relations."""

from whenabouts.model.relations import ANY, MASKS, mask_of

TIMEML = {
    "BEFORE": MASKS["before"],
    "AFTER": MASKS["after"],
    "IBEFORE": MASKS["meets"],
    "IAFTER": MASKS["met-by"],
    "INCLUDES": MASKS["contains"],
    "IS_INCLUDED": MASKS["during"],
    "BEGINS": MASKS["starts"],
    "BEGUN_BY": MASKS["started-by"],
    "ENDS": MASKS["finishes"],
    "ENDED_BY": MASKS["finished-by"],
    "SIMULTANEOUS": MASKS["equals"],
    "IDENTITY": MASKS["equals"],
    "DURING": MASKS["equals"],
    "DURING_INV": MASKS["equals"],
    "OVERLAP": MASKS["intersects"],
    "BEFORE_OR_OVERLAP": mask_of(["before", "meets", "intersects"]),
    "OVERLAP_OR_AFTER": mask_of(["intersects", "met-by", "after"]),
    "VAGUE": ANY,
    "NONE": ANY,
    "UNKNOWN": ANY,
}

MATRES = {  # it compares starts only
    "BEFORE": mask_of(["before", "meets", "overlaps", "finished-by", "contains"]),
    "EQUAL": mask_of(["starts", "equals", "started-by"]),
    "AFTER": mask_of(["during", "finishes", "overlapped-by", "met-by", "after"]),
    "VAGUE": ANY,
}

DENSE = {  # TimeBank-Dense and TDDiscourse
    "B": MASKS["before"],
    "A": MASKS["after"],
    "I": MASKS["contains"],
    "II": MASKS["during"],
    "S": MASKS["equals"],
    "V": ANY,
}

GQR = ("<", "m", "o", "fi", "di", "s", "=", "si", "d", "f", "oi", "mi", ">")  # as `NAMES`


def normalised(label: str) -> str:
    return label.strip().upper().replace("-", "_").replace(" ", "_")
