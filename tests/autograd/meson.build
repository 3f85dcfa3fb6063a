names = ['gradient']
