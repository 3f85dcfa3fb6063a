names = ['certificate']
