names = ['graph']
