names = ['certificate', 'rows']
