"""The kinds of event that only chips with a DMA controller log. In both, `a` is the channel."""

DMA_BEGIN = 16  # it has been enabled
DMA_END = 17  # it has moved its last beat, which may not have left the wire yet, or was disabled
