names = ['tensor']
