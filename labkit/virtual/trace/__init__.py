"""What a virtual board did: recordings of its events, their waveforms, and where its cycles went."""
