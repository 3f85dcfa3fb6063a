names = ['bytes']
