names = ['ibp', 'soundness']
