names = ['arithmetic', 'types']
