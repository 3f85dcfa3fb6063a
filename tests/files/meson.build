names = ['bytes', 'csv', 'formats']
