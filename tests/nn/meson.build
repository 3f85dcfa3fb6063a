names = ['model']
