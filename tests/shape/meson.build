names = ['layout']
