names = ['bytes', 'formats']
