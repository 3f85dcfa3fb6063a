names = ['crown', 'ibp', 'soundness']
