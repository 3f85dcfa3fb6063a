names = ['dataset']
