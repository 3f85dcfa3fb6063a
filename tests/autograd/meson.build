names = ['gradient', 'oracle', 'transforms']
