"""The samplers and stopping rules that FraPPE+ is compared with. They are compiled too."""
