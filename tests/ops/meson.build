names = ['language']
